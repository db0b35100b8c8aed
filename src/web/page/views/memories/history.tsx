import { useState } from "preact/hooks";
import type { MemoryView } from "../../../../api/views.ts";
import type { Memory } from "../../../../model/schemas.ts";
import { hasOwnTitle, specOf } from "../../../../model/text.ts";
import type { HistoryEntry } from "../../../../store/history.ts";
import type { Messages } from "../../messages/en.ts";
import { useMessages } from "../../messages/language.ts";
import { Button } from "../../parts/controls.tsx";
import { Difference } from "../../parts/difference.tsx";
import { Facts, Section } from "../../parts/layout.tsx";
import { Refused } from "../../parts/states.tsx";
import { Time } from "../../parts/text.tsx";
import { useAction } from "../../requests.ts";
import { SourceTurns } from "./source-turns.tsx";

const AT_FIRST = 8;

function wordsOf(memory: Memory, t: Messages) {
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

function Differences({ from, to }: { from: Memory; to: Memory }) {
  const t = useMessages();
  const [before, after] = [wordsOf(from, t), wordsOf(to, t)];
  const names = (Object.keys(after) as (keyof typeof after)[]).filter(
    (name) => before[name] !== after[name] && (name !== "title" || hasOwnTitle(from) || hasOwnTitle(to)),
  );
  if (names.length === 0) return <p class="meta">{t.history.sameText}</p>;
  return (
    <div class="card">
      <Facts
        rows={names.map((name) => [t.field[name], <Difference key={name} before={before[name]} after={after[name]} />])}
      />
    </div>
  );
}

function Entry({ change, earlier }: { change: HistoryEntry; earlier: Memory | undefined }) {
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
    </li>
  );
}

export function History({ memory, history }: { memory: MemoryView; history: HistoryEntry[] }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const [shown, setShown] = useState(AT_FIRST);
  const canUndo = history.length > 1 && !memory.purged && memory.status !== "quarantined";
  const undo = (
    <Button icon="undo" disabled={isBusy} onClick={() => run("memory/undo", { id: memory.id }, () => t.done.undone)}>
      {t.act.undo}
    </Button>
  );
  const revisionBefore = ({ seq }: HistoryEntry) =>
    history.findLast((change) => change.seq < seq && change.memory)?.memory;
  return (
    <Section title={t.history.title} aside={canUndo && undo}>
      <Refused failure={failure} />
      <ol class="timeline">
        {history
          .slice(-shown)
          .reverse()
          .map((change) => (
            <Entry key={change.seq} change={change} earlier={revisionBefore(change)} />
          ))}
      </ol>
      {history.length > shown && <Button onClick={() => setShown(shown * 4)}>{t.common.more}</Button>}
    </Section>
  );
}
