import { useState } from "preact/hooks";
import type { MemoryView } from "../../../api/views.ts";
import { specOf } from "../../../model/text.ts";
import { useMessages } from "../messages/language.ts";
import { Button } from "../parts/controls.tsx";
import { Sheet } from "../parts/layout.tsx";
import { Empty, Loaded, Refused } from "../parts/states.tsx";
import { Inline, Time } from "../parts/text.tsx";
import { type Action, useAction, useAnswer } from "../requests.ts";
import { hrefOf } from "../route.ts";
import { Title, textAfterTitle } from "./memories/labels.tsx";

function Decision({ ids, action: { run, isBusy } }: { ids: string[]; action: Action }) {
  const t = useMessages();
  const disabled = isBusy || ids.length === 0;
  return (
    <div class="actions">
      <Button
        icon="check"
        disabled={disabled}
        onClick={() => run("inbox/accept", { ids }, () => t.done.accepted(ids.length))}
      >
        {t.act.accept}
      </Button>
      <Button
        look="quiet"
        disabled={disabled}
        onClick={() => run("inbox/reject", { ids }, () => t.done.rejected(ids.length))}
      >
        {t.act.reject}
      </Button>
    </div>
  );
}

/** Its whole text, since accepting it vouches for every word. */
function Candidate({ memory }: { memory: MemoryView }) {
  const t = useMessages();
  const body = textAfterTitle(memory.body, memory);
  return (
    <div class="stack">
      <h2>
        <a href={hrefOf({ view: "memories", item: memory.id, query: { status: "candidate" } })}>
          <Title of={memory.title} />
        </a>
      </h2>
      {body && (
        <div class="prose">
          <Inline text={body} />
        </div>
      )}
      <div class="meta">
        <span>{t.kind[memory.kind]}</span>
        <span>{memory.agent}</span>
        <span>{t.origin[memory.origin]}</span>
        <Time at={memory.created_at} />
        {memory.anchors.map((anchor) => (
          <code key={specOf(anchor)}>{specOf(anchor)}</code>
        ))}
        {memory.supersedes?.map((id) => (
          <a key={id} href={hrefOf({ view: "memories", item: id })}>
            {t.field.supersedes} {id}
          </a>
        ))}
      </div>
    </div>
  );
}

function Candidates({ memories }: { memories: MemoryView[] }) {
  const t = useMessages();
  const action = useAction();
  const [ticked, setTicked] = useState<string[]>([]);
  // One that was revised since it was ticked has not been read.
  const chosen = memories.filter(({ hash }) => ticked.includes(hash));
  const isAll = chosen.length === memories.length;
  const toggle = (hash: string) =>
    setTicked(ticked.includes(hash) ? ticked.filter((other) => other !== hash) : [...ticked, hash]);
  return (
    <div class="stack">
      <Refused failure={action.failure} />
      <ul class="card">
        <li class="heading bulk">
          <label class="choice">
            <input
              type="checkbox"
              checked={isAll}
              onChange={() => setTicked(isAll ? [] : memories.map(({ hash }) => hash))}
            />
            {chosen.length > 0 ? t.inbox.chosen(chosen.length) : t.inbox.chooseAll}
          </label>
          {chosen.length > 0 && <Decision ids={chosen.map(({ id }) => id)} action={action} />}
        </li>
        {memories.map((memory) => (
          <li key={memory.id} class="candidate">
            <input
              type="checkbox"
              aria-label={memory.title}
              checked={chosen.includes(memory)}
              onChange={() => toggle(memory.hash)}
            />
            <Candidate memory={memory} />
            <Decision ids={[memory.id]} action={action} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Inbox() {
  const t = useMessages();
  const answer = useAnswer("memories", { status: "candidate" });
  return (
    <Sheet title={t.views.inbox} intro={t.inbox.intro}>
      <Loaded answer={answer}>
        {({ memories, next }) => (
          <>
            {memories.length > 0 ? <Candidates memories={memories} /> : <Empty icon="inbox" {...t.inbox.none} />}
            {next !== null && <p class="muted">{t.inbox.moreWait}</p>}
          </>
        )}
      </Loaded>
    </Sheet>
  );
}
