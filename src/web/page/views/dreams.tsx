// The Dreams view: starts a dream, lists its proposals to tidy the store, and applies or undoes them.
import { useLayoutEffect } from "preact/hooks";
import type { DreamPage, ShownProposal } from "../../dream-page.ts";
import { type Send, useDecisionQueue } from "../decision-queue.ts";
import { useLanguage, useMessages } from "../messages/language.ts";
import { Badge, Button, Select } from "../parts/controls.tsx";
import { DecisionList } from "../parts/decision-list.tsx";
import { NeverShorter, Sheet } from "../parts/layout.tsx";
import { Empty, Loaded, Loading, Notice, Outdated, Refused } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";
import { useAction, usePages } from "../requests.ts";
import { hrefOf } from "../route.ts";
import { Quoted } from "./memories/labels.tsx";
import type { ViewProps } from "./view.ts";

/** The detectors whose rationale says no more than the memories themselves, which are then shown whole. */
const SELF_EVIDENT = ["duplicates", "contradicted"];

/** A rationale quotes the start of each memory, which the page shows already. */
const QUOTATION = /\b(mem-\w{1,40}) \("(?:[^"\\]|\\.){0,1000}"\)/g;

function Proposed({ proposal: { proposal_id, detector, rationale, memories, more } }: { proposal: ShownProposal }) {
  const t = useMessages();
  const headings: Record<string, string> = t.dreams.detector;
  return (
    <div class="stack">
      <div class="meta">
        <h2>{headings[detector]}</h2>
        <code>{proposal_id}</code>
      </div>
      {!SELF_EVIDENT.includes(detector) && <Prose text={rationale.replace(QUOTATION, "$1")} />}
      {memories.map(({ memory, stays }) => (
        <Quoted key={memory.id} memory={memory} isClipped={!SELF_EVIDENT.includes(detector)}>
          <Badge tone={stays ? "good" : "warn"}>{stays ? t.dreams.stays : t.dreams.goes}</Badge>
        </Quoted>
      ))}
      {more > 0 && <p class="muted">{t.dreams.more(more)}</p>}
    </div>
  );
}

interface DreamProps {
  dream: DreamPage;
  more: (() => void) | undefined;
}

function Proposals({ dream: { dream_id, proposals }, more }: DreamProps) {
  const t = useMessages();
  const queue = useDecisionQueue();
  const { isBusy } = queue;
  const isOpen = ({ proposal_id, state }: ShownProposal): boolean => state === "open" && !isBusy(proposal_id);
  const buttons = (chosen: ShownProposal[], send: Send) => {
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
      key: id,
      label: id,
      isOpen: isOpen(proposal),
      content: <Proposed proposal={proposal} />,
      outcome: (send: Send) =>
        state !== "open" && (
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
    <NeverShorter>
      <DecisionList items={proposals} {...{ describe, buttons, queue, more }} />
    </NeverShorter>
  );
}

const hrefOfDream = (item?: string): string => hrefOf({ view: "dreams", item });

function Dream({ dream, more }: DreamProps) {
  const t = useMessages();
  const language = useLanguage();
  const options = dream.dreams.map(({ dream_id, finished_at, applied }) => {
    const time = new Date(finished_at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    return [dream_id, t.dreams.option(time, applied)];
  });
  return (
    <div class="stack">
      <div class="actions">
        <Select
          label={t.dreams.which}
          value={dream.dream_id}
          options={Object.fromEntries(options)}
          onChange={(id) => location.assign(hrefOfDream(id))}
        />
        <span class="meta">{t.dreams.total(dream.total)}</span>
      </div>
      {dream.failed.map(({ detector, error }) => (
        <Notice key={detector} tone="warn" title={t.dreams.failed(detector)} text={error} />
      ))}
      {dream.notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
      {dream.total > 0 ? <Proposals dream={dream} more={more} /> : <Empty icon="check" {...t.dreams.tidy} />}
    </div>
  );
}

export function Dreams({ route: { item } }: ViewProps) {
  const t = useMessages();
  const answer = usePages("dream", item ? { dream_id: item } : {}, {
    pollWhile: (data) => data?.pages[0]?.job.running === true,
  });
  const { run, isBusy, failure } = useAction();
  const { job, dream } = answer.data?.pages[0] ?? {};
  const isRunning = job?.running === true;
  // Once the address names the dream that is being read, it stays on the screen when another is made elsewhere.
  useLayoutEffect(() => {
    if (!item && dream && !answer.isBehind && !isRunning) location.replace(hrefOfDream(dream.dream_id));
  }, [answer.data]);
  const showLatest = (): void => location.assign(hrefOfDream());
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
      <Refused failure={failure ?? job?.refusal} />
      <Loaded answer={answer}>
        {({ pages, more }) => {
          if (isRunning) return <Loading />;
          if (!dream) return <Empty icon="moon" {...t.dreams.none} />;
          const proposals = pages.flatMap((page) => page.dream?.proposals ?? []);
          return <Dream key={dream.dream_id} dream={{ ...dream, proposals }} more={more} />;
        }}
      </Loaded>
      {dream && dream.dream_id !== dream.dreams[0]?.dream_id && (
        <Outdated title={t.dreams.outdated} onShow={showLatest} />
      )}
    </Sheet>
  );
}
