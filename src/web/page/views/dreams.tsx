// The Dreams view: starts a dream, lists its proposals to tidy the store, and applies or undoes them.
import { useLayoutEffect, useState } from "preact/hooks";
import type { DreamPage, ShownProposal } from "../../dream-page.ts";
import { useDecisionQueue } from "../decision-queue.ts";
import { useMessages } from "../messages/language.ts";
import { Badge, Button } from "../parts/controls.tsx";
import { DecisionList } from "../parts/decision-list.tsx";
import { NeverShorter, Sheet } from "../parts/layout.tsx";
import { Empty, Loaded, Loading, Notice, Outdated, Refused } from "../parts/states.tsx";
import { Time } from "../parts/text.tsx";
import { useAction, useAnswer } from "../requests.ts";
import { hrefOf } from "../route.ts";
import { Quoted } from "./memories/labels.tsx";
import type { ViewProps } from "./view.ts";

/** The detectors whose rationale says no more than the memories themselves. */
const SELF_EVIDENT = ["duplicates", "contradicted"];

function Proposed({ proposal: { proposal_id, detector, rationale, memories, more } }: { proposal: ShownProposal }) {
  const t = useMessages();
  const headings: Record<string, string> = t.dreams.detector;
  return (
    <div class="stack">
      <div class="meta">
        <h2>{headings[detector]}</h2>
        <code>{proposal_id}</code>
      </div>
      {memories.map(({ memory, stays }) => (
        <Quoted key={memory.id} text={memory.body}>
          <Badge tone={stays ? "good" : "warn"}>{stays ? t.dreams.stays : t.dreams.goes}</Badge>
          <a href={hrefOf({ view: "memories", item: memory.id })}>{memory.id}</a>
          <span>{memory.agent}</span>
          <Time at={memory.created_at} />
        </Quoted>
      ))}
      {more > 0 && <p class="muted">{t.dreams.more(more)}</p>}
      {!SELF_EVIDENT.includes(detector) && <p class="prose muted">{rationale}</p>}
    </div>
  );
}

function Proposals({ dream: { dream_id, proposals } }: { dream: DreamPage }) {
  const t = useMessages();
  const { send, isBusy, failure } = useDecisionQueue();
  const isOpen = ({ proposal_id, state }: ShownProposal): boolean => state === "open" && !isBusy(proposal_id);
  const buttons = (chosen: ShownProposal[]) => {
    const ids = chosen.map(({ proposal_id }) => proposal_id);
    const request = { dream_id, proposals: ids };
    return (
      <Button
        icon="check"
        disabled={!chosen.every(isOpen)}
        onClick={() => send(ids, "dream/apply", request, ({ applied }) => t.dreams.applied(applied.length))}
      >
        {t.dreams.apply}
      </Button>
    );
  };
  const describe = (proposal: ShownProposal) => {
    const { proposal_id: id, op, state } = proposal;
    return {
      tick: id,
      label: id,
      isOpen: isOpen(proposal),
      content: <Proposed proposal={proposal} />,
      outcome: state !== "open" && (
        <>
          <Badge tone={state === "applied" ? "good" : "plain"}>{t.dreams.state[state]}</Badge>
          {state === "applied" && (
            <Button
              look="quiet"
              disabled={isBusy(id)}
              onClick={() => send([id], "dream/undo", { id }, () => t.done.undone)}
            >
              {t.dreams.undo[op]}
            </Button>
          )}
        </>
      ),
    };
  };
  return (
    <NeverShorter key={proposals[0]?.proposal_id}>
      <DecisionList items={proposals} describe={describe} buttons={buttons} failure={failure} />
    </NeverShorter>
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
  // The dream that is being read stays on the screen when another is made elsewhere.
  const [dream_id, setDreamId] = useState<string>();
  const answer = useAnswer("dream", { dream_id, offset }, { pollWhile: (data) => data?.job.running === true });
  const { run, isBusy, failure } = useAction();
  const isRunning = answer.data?.job.running === true;
  // A plain effect runs a frame later, and would undo a click on the later dream made in between.
  useLayoutEffect(() => {
    if (!answer.isBehind && !isRunning) setDreamId(answer.data?.dream?.dream_id);
  }, [answer.data]);
  const showLatest = (): void => {
    setDreamId(undefined);
    location.assign(hrefOf({ view: "dreams" }));
  };
  const start = async (): Promise<void> => {
    if (await run("dream/start", {}, () => "")) showLatest();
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
        {({ dream }) =>
          isRunning ? <Loading /> : dream ? <Dream dream={dream} /> : <Empty icon="moon" {...t.dreams.none} />
        }
      </Loaded>
      {answer.data?.dream?.is_latest === false && <Outdated title={t.dreams.outdated} onShow={showLatest} />}
    </Sheet>
  );
}
