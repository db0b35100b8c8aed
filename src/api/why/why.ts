// `kedge why`: what Kedge did with a text or a memory, and why. It counts no use and changes nothing.
import type { Caller } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { readsAsOrder } from "../../model/rules.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { isCommitId, OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { readCommitIndex } from "../../recall/history/commit-index.ts";
import { termsOf } from "../../recall/index/terms.ts";
import { kindOf } from "../../recall/inject/fence.ts";
import { idsIn } from "../../recall/usage/usage.ts";
import { entryById, findMemory } from "../../store/index.ts";
import { clientToBrief } from "../briefing.ts";
import { withState } from "../capture.ts";
import { type Environment, isOn } from "../locate.ts";
import { showCommit, staleNote } from "../memories/commits.ts";
import { viewOf } from "../memories/memory-view.ts";
import { type Places, readIn } from "../places/places.ts";
import { readClaims } from "../published/catch-up.ts";
import { problemsOfFiles, problemText } from "../published/status.ts";
import { listSessions } from "../reports/sessions.ts";
import { type Request, scopeOf } from "../request.ts";
import { type Answer, commandText, type Judgement, judged, step } from "./answer.ts";
import { derivedLine } from "./derived-line.ts";
import { forWords, type Held, judgeMemory } from "./judge-memory.ts";
import { HookLogs, type Told } from "./logs.ts";
import { asks, relatedTo, SAYS_IT } from "./related.ts";
import { type Trial, tryHooksOn } from "./trial.ts";
import { whyUncaptured } from "./uncaptured.ts";

const MOST_RELATED = 3;
const MOST_TOLD = 3;
const TEXT_CHARS = 160;
/** A shorter text is part of too many lines to name one. */
const SHORTEST_QUOTE = 20;
/** The label of a line as an agent is given it, which starts with the id of a memory, a commit or a passage. */
const LABEL = /^\W{0,3}\[([\w-]{7,64}) (?:rule|commit|canon|.{0,60} from )/;

export interface Explained {
  /** The client whose next session the answers are about. */
  client: string;
  /** If it is false, no agent is told anything here, whatever the answers say. */
  enabled: boolean;
  /** With no subject: the session whose lines are listed, if there has been one. */
  session: string | null;
  answers: Answer[];
}

/** One question, with all that its answers are read from. */
interface Asking {
  places: Places;
  here: Environment;
  caller: Caller;
  client: string;
}

const inLogs = <Result>({ places, caller }: Asking, read: (logs: HookLogs) => Result): Promise<Result> =>
  readIn(places.own, ({ engine }) => withState(engine, (state) => read(new HookLogs(state, caller))));

function answerOf(
  id: string | null,
  kind: string | null,
  text: string,
  judgement: Judgement,
  told: Told[] = [],
): Answer {
  const latest = told.slice(0, MOST_TOLD).map(({ id: _id, line: _line, ...telling }) => telling);
  return { id, kind, text: shorten(oneLine(text), TEXT_CHARS), ...judgement, told: latest, times_told: told.length };
}

async function withMemory<Result>({ places }: Asking, id: string, work: (held: Held) => Result): Promise<Result> {
  return readIn(await places.holderOf(id), async (request) => {
    const entry = findMemory(request.engine, scopeOf(request), id);
    if (entry.published) await readClaims(request, Infinity, [entry.doc]);
    return work({ request, entry, view: await viewOf(request, entry) });
  });
}

/** To give an agent words that were written after outside text would have to mark its session, as `show` does. */
const textOf = ({ request, view }: Held): string =>
  request.caller.agent !== undefined && view.tags.includes(OUTSIDE_TAG) ? "" : (view.rule ?? view.body);

async function explainMemory(asking: Asking, id: string, trial: Trial): Promise<Answer> {
  const [told, [left]] = await inLogs(asking, (logs) => [logs.tellingsOf(id), logs.leftOut(id)] as const);
  const isLatest = left && left.at_ms > Date.parse(told[0]?.at ?? "1970");
  return withMemory(asking, id, (held) => {
    const judgement = judgeMemory(held, trial, isLatest ? left : undefined);
    return answerOf(id, kindOf(held.view), textOf(held), judgement, told);
  });
}

const idOf = ({ id }: { id: string }): string => id;

const broughtBy = ({ prompt }: Trial, id: string): Told | undefined => prompt?.told.find((one) => one.id === id);

function judgeCommit(request: Request, hash: string, trial: Trial): [id: string, message: string, Judgement] {
  const commit = showCommit(request, hash);
  const { id, message, reverted_by } = commit;
  const read = step("to read it", `show ${id}`);
  const brought = broughtBy(trial, id);
  const outdated = commit.outgrown ? ` It comes with the note that ${staleNote(commit)}.` : "";
  if (reverted_by) return [id, message, judged("stale", `It is not told, since ${staleNote(commit)}.`, read)];
  if (brought)
    return [
      id,
      message,
      judged("matches", `As a prompt, your text brings it${forWords(brought.words)}.${outdated}`, read),
    ];
  return trial.prompt
    ? [id, message, judged("below_threshold", "As a prompt, your text matches it too weakly to bring it.", read)]
    : [id, message, judged("on_match", `Its message is told when it fits a session's task.${outdated}`, read)];
}

async function explain(asking: Asking, id: string, trial: Trial): Promise<Answer> {
  if (idsIn(id).length > 0) return explainMemory(asking, id, trial);
  if (isCommitId(id)) {
    const [short, message, judgement] = await readIn(asking.places.own, (request) => judgeCommit(request, id, trial));
    return answerOf(short, "commit", message, judgement, await inLogs(asking, (logs) => logs.tellingsOf(short)));
  }
  const told = await inLogs(asking, (logs) => logs.tellingsOf(id));
  const line = (broughtBy(trial, id) ?? told[0])?.line;
  if (!line)
    throw new KedgeError("NOT_FOUND", `No session was told ${id} in the last 30 days.`, "Give the line's words.");
  const [, file = "an instruction file", text = line] = /^- \[\S+ canon from ([^\]]*)\] (.*)/.exec(line) ?? [];
  const reason = `It is a passage of ${file}, which the client does not load. It comes when a prompt matches it. Edit that file to change it.`;
  return answerOf(id, "passage", text, judged(broughtBy(trial, id) ? "matches" : "on_match", reason), told);
}

/** The full check of these memories comes first, since hooks go by the verdicts that it leaves. */
async function trialAfterChecking(asking: Asking, ids: string[], text: string): Promise<Trial> {
  for (const id of idsIn(ids.join(" "))) await withMemory(asking, id, () => {});
  return tryHooksOn(asking.places, asking.here, asking.client, text);
}

async function explainAll(asking: Asking, ids: string[], trial: Trial): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const id of new Set(ids)) answers.push(await explain(asking, id, trial));
  return answers;
}

/** The ids among these that can still be shown to the caller. */
async function known({ places }: Asking, ids: string[]): Promise<string[]> {
  const heldBy = (request: Request): string[] => ids.filter((id) => entryById(request.engine, scopeOf(request), id));
  const held = [...(await readIn(places.own, heldBy)), ...((await places.besideOwn(heldBy)) ?? [])];
  const isIndexed = ({ engine }: Request, id: string): boolean =>
    !!readCommitIndex(engine, (index) => index.named(id).length === 1);
  return readIn(places.own, (request) =>
    ids.filter((id) => (isCommitId(id) ? isIndexed(request, id) : held.includes(id) || idsIn(id).length === 0)),
  );
}

/** An answer for each published file that cannot be served, and whose text passes the test. */
const inUnusableFiles = ({ places, here }: Asking, holds: (text: string) => boolean): Promise<Answer[]> =>
  readIn(places.own, (request) =>
    problemsOfFiles(request, here, holds).map((problem) => {
      const reason = `It is published, but its file cannot be read. ${problemText(problem)}`;
      return answerOf(null, null, "", judged("waiting", reason, step("to check the file once it is mended", "check")));
    }),
  );

/** A text may be a fact that was to be remembered, a line that was told, or a prompt. Each reading adds its answers. */
async function explainText(asking: Asking, text: string): Promise<Answer[]> {
  const { places, here, client } = asking;
  const find = (request: Request) => relatedTo(request, text);
  const found = [...(await readIn(places.own, find)), ...((await places.besideOwn(find)) ?? [])];
  const related = found.filter(({ isFaint }) => !isFaint).sort((a, b) => b.share - a.share);
  const notes = related.filter(({ isRecord }) => !isRecord).slice(0, MOST_RELATED);
  // A record of a turn is named only where it has more of the words than any note.
  const best = related[0] ?? found.find(({ share }) => asks(text) || share >= 0.5);
  const record = best && !notes.some(({ share }) => share >= best.share) ? best : undefined;
  const lines = text.length >= SHORTEST_QUOTE ? await inLogs(asking, (logs) => logs.linesHolding(text)) : [];
  const quoted = await known(asking, [...new Set(lines.map(idOf))].slice(0, MOST_RELATED));
  const [ids, last] = [[...notes.map(idOf), ...quoted], record ? [record.id] : []];
  const trial = await trialAfterChecking(asking, [...ids, ...last], text);
  const { told = [], omitted = [] } = trial.prompt ?? {};
  const leftOut = [...omitted].slice(0, MOST_RELATED).map(([id]) => id);
  const first = notes.length > 0 ? last : [];
  const answers = await explainAll(asking, [...first, ...ids, ...told.map(idOf), ...leftOut, ...last], trial);

  const derived = derivedLine(trial, text);
  if (derived) return [answerOf(null, derived.kind, derived.line, derived.judgement), ...answers];
  // Two rules often differ in one word.
  const [isOrder, nearest] = [readsAsOrder(text), notes[0]?.share ?? 0];
  if (nearest >= (isOrder ? 1 : SAYS_IT)) return answers;
  if (asks(text)) {
    const search = step("to search commits and documents too", `recall ${commandText(text)}`);
    const nothing = judged("never_captured", "As a prompt it brings nothing, and no memory is near it.", search);
    return answers.length > 0 ? answers : [answerOf(null, null, "", { ...nothing, cause: "not_found" })];
  }
  if (trial.briefing.canon.isLoaded(text)) {
    const reason = `An instruction file that ${client} loads says it, so Kedge does not repeat it.`;
    return [answerOf(null, null, "", judged("said_elsewhere", reason)), ...answers];
  }
  const unusable = await inUnusableFiles(
    asking,
    (words) => shareIn(topicTerms(text), new Set(termsOf(words))) >= SAYS_IT,
  );
  if (unusable.length > 0) return [...unusable, ...answers];
  const { text: words, ...judgement } = await readIn(places.own, (request) =>
    whyUncaptured(request, here, text, nearest),
  );
  // Beside what it brings up, a text that the user never typed is only a prompt.
  const isAnswered = quoted.length > 0 || (!isOrder && related.length + told.length > 0);
  if (isAnswered && (judgement.cause === "not_found" || judgement.cause === "reply")) return answers;
  const missing = answerOf(null, null, words, judgement);
  return notes.length > 0 && !isOrder ? [...answers, missing] : [missing, ...answers];
}

/** What the latest session was told, in order. For an agent that is its own. */
async function latestSession(asking: Asking): Promise<Pick<Explained, "client" | "session" | "answers">> {
  const { places, caller, client } = asking;
  const { sessions } = await readIn(places.own, ({ engine }) => listSessions(engine, { limit: LIMITS.pageMemories }));
  const session = caller.agent === undefined ? sessions.find(({ agent }) => agent === client)?.session : caller.session;
  const told = await inLogs({ ...asking, caller: { ...caller, agent: client, session } }, (logs) =>
    logs.all().reverse(),
  );
  const answers: Answer[] = [];
  for (const id of await known(asking, [...new Set(told.map(idOf))])) {
    const times = told.filter((one) => one.id === id).reverse();
    const [kind, text] =
      idsIn(id).length > 0
        ? await withMemory(asking, id, (held) => [kindOf(held.view), textOf(held)] as const)
        : [isCommitId(id) ? "commit" : "passage", times[0]?.line.replace(/^[^\]]*\] /, "") ?? ""];
    answers.push(answerOf(id, kind, text, judged("told", "", step("to see why", `why ${id}`)), times));
  }
  return { client, session: session ?? null, answers };
}

/** Words beside an id are tried as a prompt for it. */
async function answersFor(asking: Asking, subject: string): Promise<Answer[]> {
  const [first = "", ...rest] = subject.split(" ");
  const labelled = LABEL.exec(subject)?.[1];
  const isCommit = isCommitId(first) && (rest.length === 0 || (await known(asking, [first])).length > 0);
  const ids = labelled ? [labelled] : isCommit ? [first] : idsIn(subject);
  if (ids.length === 0) return explainText(asking, subject);
  const [missing] = (await known(asking, ids)).length === 0 ? idsIn(ids.join(" ")) : [];
  const unusable = missing ? await inUnusableFiles(asking, (text) => text.includes(missing)) : [];
  if (unusable.length > 0) return unusable;
  const prompt = labelled ? "" : isCommit ? rest.join(" ") : ids.reduce((text, id) => text.replaceAll(id, ""), subject);
  return explainAll(asking, ids, await trialAfterChecking(asking, ids, prompt.trim()));
}

export async function why(
  places: Places,
  here: Environment,
  caller: Caller,
  subject: string,
  named: string | undefined,
): Promise<Explained> {
  const client = await clientToBrief(places, here, caller, named);
  const asking = { places, here, caller, client };
  // The text is quoted back, in commands too.
  const asked = await readIn(places.own, ({ engine }) => oneLine(visible(engine.redact(subject).text)));
  const found = asked
    ? { client, session: null, answers: await answersFor(asking, asked) }
    : await latestSession(asking);
  return { ...found, enabled: isOn(here) };
}
