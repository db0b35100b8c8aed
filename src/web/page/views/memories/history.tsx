// A memory's timeline: each change with its differences and source turns, and the Undo button.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Memory } from "../../../../model/schemas/memory.ts";
import { hasOwnTitle, specOf } from "../../../../model/text.ts";
import type { HistoryEntry } from "../../../../store/index.ts";
import type { MemoryPage } from "../../../memory-page.ts";
import type { Messages } from "../../messages/en.ts";
import { useMessages } from "../../messages/language.ts";
import { Button } from "../../parts/controls.tsx";
import { Difference } from "../../parts/difference.tsx";
import { Facts, Section } from "../../parts/layout.tsx";
import { Refused } from "../../parts/states.tsx";
import { Time } from "../../parts/text.tsx";
import { useAction } from "../../requests.ts";
import { seenOf } from "../../seen.ts";
import { SourceTurns } from "./source-turns.tsx";

const AT_FIRST = 8;

type Revision = Omit<Memory, "key" | "session">;

function wordsOf(memory: Revision, t: Messages) {
  return {
    title: memory.title,
    body: memory.body,
    tags: memory.tags.join(", "),
    kind: t.kind[memory.kind],
    status: t.status[memory.status],
    sync_class: t.memory[memory.sync_class],
    anchors: [...new Set(memory.anchors.map(specOf))].join("\n"),
  };
}

function changedFields(from: Revision, to: Revision, t: Messages) {
  const [before, after] = [wordsOf(from, t), wordsOf(to, t)];
  const names = (Object.keys(after) as (keyof typeof after)[]).filter(
    (name) => before[name] !== after[name] && (name !== "title" || hasOwnTitle(from) || hasOwnTitle(to)),
  );
  return { before, after, names };
}

export function Differences({ from, to }: { from: Revision; to: Revision }) {
  const t = useMessages();
  const { before, after, names } = changedFields(from, to, t);
  if (names.length === 0) return <p class="meta">{t.history.sameText}</p>;
  return (
    <div class="card">
      <Facts
        rows={names.map((name) => [t.field[name], <Difference key={name} before={before[name]} after={after[name]} />])}
      />
    </div>
  );
}

function undoLabel({ action, memory }: HistoryEntry, earlier: Memory | undefined, t: Messages): string {
  if (action === "forgotten" || action === "superseded" || action === "restored") return t.history.undo[action];
  const names = earlier && memory ? changedFields(earlier, memory, t).names : [];
  return names.length > 0 ? t.history.undoFields(names.map((name) => t.field[name])) : t.history.undo.edited;
}

interface EntryProps {
  change: HistoryEntry;
  earlier: Memory | undefined;
  children: ComponentChildren;
}

function Entry({ change, earlier, children }: EntryProps) {
  const t = useMessages();
  return (
    <li class="stack">
      <div class="meta">
        <strong>{change.outside_edit ? t.history.adopted : t.history.action[change.action]}</strong>
        <span>{change.actor}</span>
        <Time at={change.at} />
        {change.proposal_id && <span>{t.history.proposal(change.proposal_id)}</span>}
        <span class="far">{t.history.row(change.seq)}</span>
      </div>
      {change.reason && <p class="muted">{change.reason}</p>}
      {earlier && change.memory && <Differences from={earlier} to={change.memory} />}
      {change.session_id && change.turns && <SourceTurns id={change.session_id} {...change.turns} />}
      {children}
    </li>
  );
}

/** Undo is shown beside the change that it would reverse, and so moves on once it has been used. */
export function History({ memory, history, undoable, successors }: MemoryPage) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const [wanted, setWanted] = useState(AT_FIRST);
  const served = successors.find(({ status }) => status === "active");
  const undone = served ? t.done.undoneBeside(served.id) : t.done.undone;
  const newestFirst = history.toReversed();
  const shown = Math.max(wanted, newestFirst.findIndex(({ seq }) => seq === undoable) + 1);
  return (
    <Section title={t.history.title}>
      <ol class="timeline">
        {newestFirst.slice(0, shown).map((change) => {
          const earlier = newestFirst.find((other) => other.seq < change.seq && other.memory)?.memory;
          return (
            <Entry key={change.seq} change={change} earlier={earlier}>
              {change.seq === undoable && (
                <>
                  <div class="actions undo">
                    <Button
                      icon="undo"
                      disabled={isBusy}
                      onClick={() => run("memory/undo", seenOf(memory), () => undone)}
                    >
                      {undoLabel(change, earlier, t)}
                    </Button>
                  </div>
                  {served && <p class="meta undo">{t.history.replacementStays}</p>}
                  <Refused failure={failure} />
                </>
              )}
            </Entry>
          );
        })}
      </ol>
      {history.length > shown && <Button onClick={() => setWanted(shown * 4)}>{t.common.more}</Button>}
    </Section>
  );
}
