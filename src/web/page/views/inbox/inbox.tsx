import type { Candidate } from "../../../memory-page.ts";
import type { ResponseOf } from "../../../routes.ts";
import { type KeptRow, useKeptRows } from "../../held.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button } from "../../parts/controls.tsx";
import { DecisionList } from "../../parts/decision-list.tsx";
import { Sheet } from "../../parts/layout.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useAction, useAnswer } from "../../requests.ts";
import { acceptanceOf, isSameSubject, rejectionOf } from "../../seen.ts";
import { CandidateText } from "./candidate.tsx";

type Outcome = "accepted" | "rejected";
type Row = KeptRow<Candidate, Outcome>;

function Candidates({ candidates, has_more }: ResponseOf<"inbox">) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const { rows, update } = useKeptRows<Candidate, Outcome>(candidates, ({ memory }) => memory.id, has_more);

  const stateOf = ({ shown, latest, outcome }: Row) => {
    if (outcome) return outcome;
    if (!latest) return "gone";
    return isSameSubject(shown, latest) ? "open" : "changed";
  };
  const decide = async (chosen: Row[], outcome: Outcome): Promise<void> => {
    const shown = chosen.map((row) => row.shown);
    const report = () => t.done[outcome](chosen.length);
    const isDone = await (outcome === "accepted"
      ? run("inbox/accept", acceptanceOf(shown), report)
      : run("inbox/reject", rejectionOf(shown), report));
    if (isDone) update(chosen, { outcome });
  };
  const buttons = (chosen: Row[]) => {
    const disabled = isBusy || chosen.some((row) => stateOf(row) !== "open");
    return (
      <>
        <Button
          icon="check"
          disabled={disabled || chosen.some(({ shown }) => shown.memory.proposed?.outdated)}
          onClick={() => decide(chosen, "accepted")}
        >
          {t.act.accept}
        </Button>
        <Button look="quiet" disabled={disabled} onClick={() => decide(chosen, "rejected")}>
          {t.act.reject}
        </Button>
      </>
    );
  };
  const describe = (row: Row) => {
    const { shown, latest = shown } = row;
    const state = stateOf(row);
    return {
      // A tick is for these words, and is lost when others are shown.
      tick: JSON.stringify(acceptanceOf([shown])),
      label: shown.memory.title,
      isOpen: state === "open",
      content: <CandidateText {...shown} />,
      outcome: state !== "open" && (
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
    <>
      {rows.length > 0 && <DecisionList items={rows} describe={describe} buttons={buttons} failure={failure} />}
      {candidates.length === 0 && <Empty icon="inbox" {...t.inbox.none} />}
      {has_more && <p class="muted">{t.inbox.moreWait}</p>}
    </>
  );
}

export function Inbox() {
  const t = useMessages();
  const answer = useAnswer("inbox", {});
  return (
    <Sheet title={t.views.inbox} intro={t.inbox.intro}>
      <Loaded answer={answer}>{(inbox) => <Candidates {...inbox} />}</Loaded>
    </Sheet>
  );
}
