import { useState } from "preact/hooks";
import type { DreamPage, ShownProposal } from "../../dream-page.ts";
import { useMessages } from "../messages/language.ts";
import { Badge, Button } from "../parts/controls.tsx";
import { Sheet } from "../parts/layout.tsx";
import { Empty, Loaded, Notice, Refused } from "../parts/states.tsx";
import { Inline, Time } from "../parts/text.tsx";
import { useAction, useAnswer } from "../requests.ts";
import { hrefOf } from "../route.ts";
import type { ViewProps } from "./view.ts";

/** For these the reason says no more than the memories themselves. */
const SELF_EVIDENT = ["duplicates", "contradicted"];

function Proposed({
  proposal: { proposal_id, detector, state, rationale, memories, more },
}: {
  proposal: ShownProposal;
}) {
  const t = useMessages();
  const headings: Record<string, string> = t.dreams.detector;
  return (
    <div class="stack">
      <div class="meta">
        <h2>{headings[detector]}</h2>
        {state !== "open" && <Badge tone={state === "applied" ? "good" : "plain"}>{t.dreams.state[state]}</Badge>}
        <code>{proposal_id}</code>
      </div>
      {memories.map(({ memory, stays }) => (
        <div key={memory.id} class="quoted">
          <div class="prose">
            <Inline text={memory.body} />
          </div>
          <div class="meta">
            <Badge tone={stays ? "good" : "warn"}>{stays ? t.dreams.stays : t.dreams.goes}</Badge>
            <a href={hrefOf({ view: "memories", item: memory.id })}>{memory.id}</a>
            <span>{memory.agent}</span>
            <Time at={memory.created_at} />
          </div>
        </div>
      ))}
      {more > 0 && <p class="muted">{t.dreams.more(more)}</p>}
      {!SELF_EVIDENT.includes(detector) && <p class="prose muted">{rationale}</p>}
    </div>
  );
}

function Proposals({ dream: { dream_id, proposals } }: { dream: DreamPage }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const [ticked, setTicked] = useState<string[]>([]);
  const open = proposals.filter(({ state }) => state === "open").map(({ proposal_id }) => proposal_id);
  const chosen = open.filter((id) => ticked.includes(id));
  const isAll = open.length > 0 && chosen.length === open.length;
  const toggle = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  const apply = (ids: string[]) => (
    <Button
      icon="check"
      disabled={isBusy}
      onClick={() =>
        run("dream/apply", { dream_id, proposals: ids }, ({ applied }) => t.dreams.applied(applied.length))
      }
    >
      {t.dreams.apply}
    </Button>
  );
  const undo = (id: string) => (
    <Button icon="undo" look="quiet" disabled={isBusy} onClick={() => run("dream/undo", { id }, () => t.done.undone)}>
      {t.dreams.undo}
    </Button>
  );
  return (
    <div class="stack">
      <Refused failure={failure} />
      <ul class="card">
        <li class="heading bulk">
          <label class="choice">
            <input type="checkbox" checked={isAll} onChange={() => setTicked(isAll ? [] : open)} />
            {chosen.length > 0 ? t.inbox.chosen(chosen.length) : t.inbox.chooseAll}
          </label>
          {chosen.length > 0 && apply(chosen)}
        </li>
        {proposals.map((proposal) => {
          const { proposal_id: id, state } = proposal;
          return (
            <li key={id} class="candidate">
              <input
                type="checkbox"
                aria-label={id}
                disabled={state !== "open"}
                checked={chosen.includes(id)}
                onChange={() => toggle(id)}
              />
              <Proposed proposal={proposal} />
              <div class="actions">{state === "open" ? apply([id]) : state === "applied" && undo(id)}</div>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function Dream({ dream }: { dream: DreamPage }) {
  const t = useMessages();
  return (
    <div class="stack">
      <div class="meta">
        <span>{t.dreams.total(dream.total)}</span>
        <Time at={dream.finished_at} />
      </div>
      {dream.failed.map(({ detector, error }) => (
        <Notice key={detector} tone="warn" title={t.dreams.failed(detector)} text={error} />
      ))}
      {dream.notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
      {dream.total > 0 ? <Proposals dream={dream} /> : <Empty icon="check" {...t.dreams.tidy} />}
      {dream.next !== null && (
        <a href={hrefOf({ view: "dreams", query: { from: String(dream.next) } })}>{t.dreams.next}</a>
      )}
    </div>
  );
}

export function Dreams({ route }: ViewProps) {
  const t = useMessages();
  const offset = Number(route.query?.from) || 0;
  const answer = useAnswer("dream", { offset }, { pollWhile: (data) => data?.job.running === true });
  const { run, isBusy, failure } = useAction();
  const isRunning = answer.data?.job.running === true;
  const start = async (): Promise<void> => {
    if (await run("dream/start", {}, () => "")) location.assign(hrefOf({ view: "dreams" }));
  };
  const button = (
    <Button icon="moon" look="primary" disabled={isBusy || isRunning} onClick={start}>
      {isRunning ? t.dreams.running : t.dreams.start}
    </Button>
  );
  return (
    <Sheet title={t.views.dreams} intro={t.dreams.intro} aside={button}>
      <Refused failure={failure ?? answer.data?.job.refusal} />
      <Loaded answer={answer}>
        {({ dream }) => (dream ? <Dream dream={dream} /> : <Empty icon="moon" {...t.dreams.none} />)}
      </Loaded>
    </Sheet>
  );
}
