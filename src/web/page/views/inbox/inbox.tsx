// The Inbox view: lists the candidates in full, and accepts or rejects them one at a time or in bulk.
import { specOf } from "../../../../model/text.ts";
import type { Candidate, InboxPage } from "../../../memory-page.ts";
import { type Send, useDecisionQueue } from "../../decision-queue.ts";
import { type KeptRow, useKeptRows } from "../../held.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button } from "../../parts/controls.tsx";
import { DecisionList } from "../../parts/decision-list.tsx";
import { NeverShorter, Sheet } from "../../parts/layout.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { Prose, Time } from "../../parts/text.tsx";
import { type Paged, usePages } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import { acceptanceOf, isSameSubject, rejectionOf } from "../../seen.ts";
import { Doubt, PlaceBadge, Title, textAfterTitle } from "../memories/labels.tsx";
import { RuleParts } from "../memories/rule.tsx";
import { Affected } from "./affected.tsx";

/** Shows a candidate's whole text, since accepting it approves every word. */
function CandidateText({ memory, affected }: Candidate) {
  const t = useMessages();
  return (
    <div class="stack">
      <h2>
        <a href={hrefOf({ view: "memories", item: memory.id, query: { status: memory.status } })}>
          <Title of={memory.title} />
        </a>
      </h2>
      <Prose text={textAfterTitle(memory.body, memory)} />
      <RuleParts memory={memory} />
      <Affected memory={memory} affected={affected} />
      <Doubt memory={memory} />
      <div class="meta">
        <span>
          {memory.status === "active"
            ? t.rule.proposed
            : memory.extra?.proposal
              ? t.inbox.proposedAct
              : t.kind[memory.kind]}
        </span>
        {!memory.published && <span>{memory.agent}</span>}
        <span>{memory.published?.file ?? t.origin[memory.origin]}</span>
        <PlaceBadge memory={memory} />
        {memory.status === "candidate" && memory.sync_class === "shareable" && (
          <Badge tone="info">{t.inbox.wouldBeShared}</Badge>
        )}
        <Time at={memory.created_at} />
        {memory.anchors.map((anchor) => (
          <code key={specOf(anchor)}>{specOf(anchor)}</code>
        ))}
      </div>
    </div>
  );
}

type Outcome = "accepted" | "rejected";
type Row = KeptRow<Candidate, Outcome>;

function Candidates({ pages, more }: Paged<InboxPage>) {
  const t = useMessages();
  const queue = useDecisionQueue();
  const candidates = pages.flatMap((page) => page.candidates);
  const { rows, update } = useKeptRows<Candidate, Outcome>(candidates, ({ memory }) => memory.id, !!more);

  const stateOf = ({ shown, latest, outcome }: Row) => {
    if (outcome) return outcome;
    if (!latest) return "gone";
    return isSameSubject(shown, latest) ? "open" : "changed";
  };
  const isOpen = (row: Row): boolean => stateOf(row) === "open" && !queue.isBusy(row.key);
  const decide = (chosen: Row[], outcome: Outcome, send: Send): void => {
    const keys = chosen.map(({ key }) => key);
    const shown = chosen.map((row) => row.shown);
    const report = (): string => {
      update(chosen, { outcome });
      return t.done[outcome](chosen.length);
    };
    if (outcome === "accepted") send(keys, "inbox/accept", acceptanceOf(shown), report);
    else send(keys, "inbox/reject", rejectionOf(shown), report);
  };
  const buttons = (chosen: Row[], send: Send) => {
    const disabled = !chosen.every(isOpen);
    return (
      <>
        <Button
          icon="check"
          disabled={disabled || chosen.some(({ shown }) => shown.memory.proposed?.outdated)}
          onClick={() => decide(chosen, "accepted", send)}
        >
          {t.act.accept}
        </Button>
        <Button look="quiet" disabled={disabled} onClick={() => decide(chosen, "rejected", send)}>
          {t.act.reject}
        </Button>
      </>
    );
  };
  const describe = (row: Row) => {
    const { shown, latest = shown } = row;
    const state = stateOf(row);
    return {
      key: row.key,
      // A tick is for these words, and is lost when others are shown.
      tick: JSON.stringify(acceptanceOf([shown])),
      label: shown.memory.title,
      isOpen: isOpen(row),
      content: <CandidateText {...shown} />,
      outcome: () =>
        state !== "open" && (
          <>
            <Badge tone={state === "accepted" ? "good" : state === "changed" ? "warn" : "plain"}>
              {t.inbox.state[state]}
            </Badge>
            {state === "changed" && (
              <Button onClick={() => update([row], { shown: latest })}>{t.common.showNewer}</Button>
            )}
          </>
        ),
    };
  };
  return (
    <NeverShorter>
      {rows.length > 0 && <DecisionList items={rows} {...{ describe, buttons, queue, more }} />}
      {candidates.length === 0 && <Empty icon="inbox" {...t.inbox.none} />}
    </NeverShorter>
  );
}

export function Inbox() {
  const t = useMessages();
  const answer = usePages("inbox", {});
  return (
    <Sheet title={t.views.inbox} intro={t.inbox.intro}>
      <Loaded answer={answer}>{(inbox) => <Candidates {...inbox} />}</Loaded>
    </Sheet>
  );
}
