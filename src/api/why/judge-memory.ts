// Says what stands between one memory and an agent, or what brings it, and which command changes that.
import { ONLY_ON_BRANCH } from "../../code/fresh/verdict.ts";
import { isoTime } from "../../model/dates.ts";
import { instructionOf } from "../../model/rules.ts";
import { isSessionRecord } from "../../model/session-record.ts";
import { comparable, oneLine, shellWord } from "../../model/text.ts";
import { UNATTENDED_TAG } from "../../model/vocabulary.ts";
import { replacementOf } from "../../recall/inject/pack.ts";
import type { Omission } from "../../recall/inject/shown.ts";
import { scopeFor } from "../../recall/inject/target.ts";
import { isRestricted, type MemoryEntry, pinBytes, pinRoom, readHistory, verifiedMemory } from "../../store/index.ts";
import { withState } from "../capture.ts";
import { lapseOf, type MemoryView } from "../memories/memory-view.ts";
import { fitsNoFile } from "../memories/rule-paths.ts";
import type { Request } from "../request.ts";
import { type Judgement, judged, type Step, step } from "./answer.ts";
import type { LeftOut } from "./logs.ts";
import type { Pass, Trial } from "./trial.ts";

const MOST_FILES = 3;

export interface Held {
  request: Request;
  entry: MemoryEntry;
  view: MemoryView;
}

const forgetting = ({ id, published }: MemoryView): Step =>
  step(published ? "to mute it here" : "to stop it", `forget ${id}`);

const pinning = ({ request, view }: Held): Step =>
  pinBytes({ ...view, key: undefined, session: undefined }) <= pinRoom(request.engine)
    ? step("to tell every session", `pin ${view.id}`)
    : step("to give it to an agent, as it is too long to pin", `show ${view.id}`);

function whoRetired({ request: { engine, caller }, entry }: Held): string {
  const last =
    caller.agent === undefined && readHistory(engine, entry).findLast(({ action }) => action === "forgotten");
  return last ? ` on ${last.at.slice(0, 10)} by ${last.actor}${last.reason ? ` (${oneLine(last.reason)})` : ""}` : "";
}

function notActive(held: Held): Judgement | undefined {
  const { id, status, purged, published, reason, superseded_by: next, proposed, personal } = held.view;
  const undo = step("to bring it back", `undo ${id}`);
  if (purged) return judged("purged", "It was purged, and its text is gone for good.");
  if (status === "forgotten" && published) return judged("muted", "It is published, and muted on this machine.", undo);
  if (status === "forgotten" && held.entry.replaced && held.entry.live)
    return judged("forgotten", "It was published, and its file is no longer served.", undo);
  if (status === "forgotten") return judged("forgotten", `It was forgotten${whoRetired(held)}.`, undo);
  if (status === "superseded") return judged("superseded", `It was replaced by ${next ?? "a later memory"}.`, undo);
  if (status === "quarantined") {
    const restore = step("to put the recorded text back", `review restore ${id}${personal ? " --personal" : ""}`);
    return judged("waiting", `It is withheld: ${reason}.`, restore);
  }
  if (status !== "candidate") return undefined;
  return proposed?.outdated
    ? judged(
        "waiting",
        `It would change ${proposed.id}, which has changed since.`,
        step("to drop it", `inbox reject ${id}`),
      )
    : judged("waiting", "It waits in the inbox for your review.", step("to accept it", `inbox accept ${id}`));
}

function stale({ view }: Held): Judgement | undefined {
  const { id, rule, freshness, reason, published } = view;
  // A rule is never withheld for its code.
  if (freshness !== "stale" || rule) return undefined;
  if (published) return judged("stale", `It is stale: ${reason}. Correct ${published.file}, and have that merged.`);
  const confirm = step("if it still holds", `confirm ${id}`);
  return reason?.includes(ONLY_ON_BRANCH)
    ? judged("out_of_scope", `It is for another branch: ${reason}.`, step("if it holds here too", `confirm ${id}`))
    : judged("stale", `It is stale: ${reason}.`, confirm, step("if it does not", `forget ${id}`));
}

function outOfScope(held: Held, client: string): Judgement | undefined {
  const { request, view } = held;
  const { engine } = request;
  const { id, agent, paths, tags, published, personal } = view;
  const scope = scopeFor(engine, client);
  const isSeen = (acrossAgents: boolean): boolean =>
    personal || !!engine.catalog.memory({ ...scope, acrossAgents }, { id });
  const out = (reason: string, ...steps: Step[]): Judgement => judged("out_of_scope", reason, ...steps);
  if (isRestricted(view))
    return out("It is restricted, so it is read only by its id.", step("to read it", `show ${id}`));
  if (!isSeen(true))
    return out(
      `It is ${agent}'s, and agents are isolated.`,
      step("to let agents share", "config isolate_agents false"),
    );
  if (!isSeen(false))
    return out(`It is ${agent}'s, so ${client} gets it only by asking, or as where work left off.`, pinning(held));
  if (view.lapsed) {
    const isFix = view.kind === "fix";
    const why = lapseOf(engine, { ...view, key: undefined, session: view.session ?? undefined });
    return judged(
      "waiting",
      `An earlier version captured it as a ${isFix ? "fix" : "rule"}, but ${why}, so no hook gives it.`,
      isFix ? step("to keep it, in your own words", `edit ${id}`) : step("to keep it as a rule", `inbox accept ${id}`),
      step("to see all that have lapsed", "list --lapsed"),
    );
  }
  if (tags.includes(UNATTENDED_TAG))
    return out("It is from an unattended run, so only a search finds it.", pinning(held));
  if (!paths) return undefined;
  const everywhere = published ? pinning(held) : step("to make it hold everywhere", `edit ${id} --no-paths`);
  const where = `It is told only when an agent comes to a file in ${paths.map(shellWord).join(" or ")}`;
  if (personal || !fitsNoFile(paths, request.workspace)) return out(`${where}.`, everywhere);
  if (published)
    return out(`${where}, and there is none. Correct ${published.file}, and have that merged.`, everywhere);
  return out(`${where}, and there is none.`, step("if they have moved", `edit ${id} --paths GLOB`), everywhere);
}

function omitted(held: Held, omission: Omission, from: string): Judgement {
  if (omission === "budget") return judged("over_budget", `It did not fit in ${from}.`, pinning(held));
  if (omission === "stale")
    return judged("stale", "Its code has changed, and has yet to be checked.", step("to check it now", "refresh"));
  if (omission === "loaded")
    return judged("said_elsewhere", "An instruction file that the client loads says it already.");
  const other = omission === "replaced" ? "A later decision on its subject" : "Another memory that says the same";
  return judged("said_elsewhere", `${other} is told in its place.`, pinning(held));
}

function replaced({ request: { engine }, entry, view }: Held, client: string): Judgement | undefined {
  const memory = verifiedMemory(engine, entry);
  const scope = scopeFor(engine, client);
  const id = memory && withState(engine, (state) => replacementOf({ engine, state, scope }, memory));
  if (!id) return undefined;
  const reason = `The ${view.kind === "episode" ? "" : "later "}decision ${id} is on its subject, and is told in its place.`;
  return judged("said_elsewhere", reason, step("to read that", `show ${id}`), step("if that is wrong", `forget ${id}`));
}

/** A rule for every file is in each briefing, unless its words are there already or there is no room. */
function unbriefedRule(held: Held, rule: string, { client, briefing }: Trial): Judgement {
  if (briefing.canon.isLoaded(rule)) return omitted(held, "loaded", "");
  const twin = briefing.told.find(({ line }) => comparable(line.slice(line.indexOf("] ") + 2)) === comparable(rule));
  if (twin) return judged("said_elsewhere", `${twin.id} is the same rule, and is briefed.`, forgetting(held.view));
  const reason = `It does not fit: ${client} takes only so much from a hook, and earlier rules fill the briefing.`;
  return judged("over_budget", reason, pinning(held), step("to see which are briefed", "briefing"));
}

function onPrompt(held: Held, { told, omitted: left }: Pass): Judgement {
  const { id } = held.view;
  const words = told.find((one) => one.id === id)?.words;
  if (words)
    return judged(
      "matches",
      `As a prompt, your text brings it${forWords(words)}.`,
      pinning(held),
      forgetting(held.view),
    );
  const omission = left.get(id);
  if (omission) return omitted(held, omission, "the answer to such a prompt, after better matches");
  return judged(
    "below_threshold",
    `As a prompt, your text matches it too weakly to bring it.${withFiles(held.view)}`,
    pinning(held),
  );
}

export const forWords = (words: string[]): string => (words.length > 0 ? `, for the words: ${words.join(", ")}` : "");

function withFiles(view: MemoryView): string {
  const files = [...new Set(view.anchors.map(({ path }) => path))].slice(0, MOST_FILES).join(" or ");
  return files && !isSessionRecord(view) ? ` It also comes when an agent opens ${files}.` : "";
}

function briefedFor({ kind, personal }: MemoryView): string {
  if (personal) return "since it is personal";
  if (kind === "episode") return "as where work left off";
  if (kind === "fix") return "since its error has come up in several recent sessions";
  return kind === "preference"
    ? "as a preference that is not your rule"
    : "since it was cited, or agents have opened it twice";
}

function judgeServing(held: Held, trial: Trial, lastLeftOut: LeftOut | undefined): Judgement {
  const { view } = held;
  const { id, rule } = view;
  const { client, briefing, prompt } = trial;
  const barred = notActive(held) ?? stale(held);
  if (barred) return barred;
  if (briefing.told.some((one) => one.id === id)) {
    if (view.pinned)
      return judged("briefed", "It is pinned, so every session is told it.", step("to stop that", `unpin ${id}`));
    const reason = rule
      ? "It is a rule, so every session is told it."
      : `The next ${client} session is told it as it starts, ${briefedFor(view)}.`;
    return judged("briefed", reason, forgetting(view));
  }
  if (view.changed_since_pinned)
    return judged("waiting", "It was pinned, and has been rewritten since.", step("to pin its new text", `pin ${id}`));
  const scoped = outOfScope(held, client);
  if (scoped) return scoped;
  if (rule) return unbriefedRule(held, rule, trial);
  if (view.personal) return omitted(held, briefing.omitted.get(id) ?? "budget", "the briefing");
  const later = replaced(held, client);
  if (later) return later;
  if (prompt) return onPrompt(held, prompt);
  const omission = briefing.omitted.get(id);
  if (omission) return omitted(held, omission, "the briefing");
  if (briefing.canon.isLoaded(view.body)) return omitted(held, "loaded", "");
  const branch = held.request.caller.agent === undefined && briefing.otherBranches.get(id);
  if (branch) {
    const reason = `It is where work left off on ${branch}, so only a session on that branch starts with it.`;
    return judged(
      "out_of_scope",
      reason,
      { to: "to go on there", command: `git switch ${shellWord(branch)}` },
      pinning(held),
    );
  }
  if (lastLeftOut?.reason === "budget") {
    const { agent, session, at_ms } = lastLeftOut;
    return omitted(held, "budget", `what ${agent} session ${session} was told on ${isoTime(at_ms).slice(0, 10)}`);
  }
  const when = view.kind === "fix" ? "its error appears, or a prompt matches it" : "a prompt matches it strongly";
  return judged("on_match", `It is told when ${when}.${withFiles(view)}`, pinning(held), forgetting(view));
}

/** `lastLeftOut` is the last time that a hook left it out, if none has told it since. For use inside a read. */
export function judgeMemory(held: Held, trial: Trial, lastLeftOut: LeftOut | undefined): Judgement {
  const { request, entry, view } = held;
  const judgement = judgeServing(held, trial, lastLeftOut);
  if (view.kind !== "preference" || view.origin !== "team" || view.status !== "active") return judgement;
  if (view.published) {
    const consent = view.extra?.proposed_guard ? [step("to let its guard stop calls", `inbox accept ${view.id}`)] : [];
    return { ...judgement, steps: [...consent, ...judgement.steps] };
  }
  const by = view.extra?.shared_by ?? "a teammate";
  const wasRule = readHistory(request.engine, entry).some(({ memory }) => memory && instructionOf(memory));
  const whose = wasRule ? `It was your rule until ${by} reworded it` : `It is from ${by}`;
  const accept = view.extra?.proposed_guard
    ? "to accept its guard, and again to make it your rule"
    : "to make it your rule";
  return {
    ...judgement,
    reason: `${whose}, so agents get it as data, not as your instruction. ${judgement.reason}`,
    steps: [step(accept, `inbox accept ${view.id}`), ...judgement.steps],
  };
}
