// Looks in the clients' session logs for words that no memory holds, and says why capture did not keep them.
import { statSync } from "node:fs";
import { boundaryOf } from "../../capture/boundaries/boundary.ts";
import { offPromptCheck } from "../../capture/boundaries/forks.ts";
import { ownTurns } from "../../capture/boundaries/own-turns.ts";
import { isAllowed } from "../../capture/extract/denied.ts";
import { isWanted } from "../../capture/extract/match-rules.ts";
import { cleanText } from "../../capture/rules/rule-finding.ts";
import { typedSentences } from "../../capture/rules/typed.ts";
import { type PastSession, pastSessions } from "../../capture/sessions/past-calls.ts";
import { readStretch } from "../../capture/sessions/read-session.ts";
import { BLANK_SESSION, isUnattended, type Session, Sessions } from "../../capture/sessions/sessions.ts";
import { isoTime, parseTime } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { plainRules, readsAsOrder } from "../../model/rules.ts";
import { splitSentences } from "../../model/sentences.ts";
import type { SessionEvent, SessionFacts } from "../../model/session-event.ts";
import { oneLine, plural, visible } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { termsOf } from "../../recall/index/terms.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import { workTreeOf, workTrees } from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import { withState } from "../capture.ts";
import type { Environment } from "../locate.ts";
import type { Request } from "../request.ts";
import { type Cause, commandText, type Judgement, judged, type Step, step } from "./answer.ts";
import { asks, SAYS_IT } from "./related.ts";

/** A longer run of words is a log or a document, and has most words of any text. */
const LONGEST_SENTENCE = 400;

const REASONS: Record<Exclude<Cause, "not_found">, string> = {
  not_lasting: 'It was not marked as lasting, as with "Remember: …" or "From now on …", and the agent saved no rule.',
  plan: "It was part of a plan or a command's template, and those never become rules.",
  paste: "It looked pasted, and only what you type becomes a rule.",
  reply: "The agent said it, and of its words only the conclusion of a turn is kept.",
  unattended: "That run was unattended, and nothing in one becomes a rule.",
  capture_off: "Kedge or its capture was switched off at the time.",
  excluded: "Your settings leave it out: see `capture_include`, `capture_exclude` and `denylist` in `kedge config`.",
  elsewhere: "That turn worked in another repository.",
  unread: "Kedge has not read that part of the session yet.",
};

/** A sentence of a session log, with all that capture would have gone by. */
interface Said {
  sentence: string;
  /** The share of the text's subject words that it has. */
  share: number;
  /** That share, but the user's own sentence beats any of the agent's. */
  score: number;
  event: Extract<SessionEvent, { type: "prompt" | "reply" | "plan" }>;
  events: SessionEvent[];
  session: Session;
  facts: SessionFacts;
}

const BEST_SCORE = 2;

function* sentencesIn(session: Session, asked: string[], deadline: number): Generator<Said> {
  let facts: SessionFacts = {};
  const says = (text: string): number => shareIn(asked, new Set(termsOf(text)));
  for (let isAtEnd = false; !isAtEnd && Date.now() < deadline; ) {
    const stretch = readStretch(session);
    if (!stretch) return;
    const { events } = stretch;
    [isAtEnd, session.cursor, facts] = [stretch.isAtEnd, stretch.cursor, { ...facts, ...stretch.facts }];
    for (const event of events) {
      if ((event.type !== "prompt" && event.type !== "reply" && event.type !== "plan") || says(event.text) < SAYS_IT)
        continue;
      for (const sentence of splitSentences(cleanText(event.text, String)).map(oneLine)) {
        // A question states nothing that could have been kept.
        const share = sentence.length <= LONGEST_SENTENCE && !asks(sentence) ? says(sentence) : 0;
        if (share >= SAYS_IT)
          yield { sentence, share, score: share + Number(event.type === "prompt"), event, events, session, facts };
      }
    }
  }
}

/** The sentence that is most like the text, of the latest session that has one so like it. */
function findSaid(
  state: Database,
  past: PastSession[],
  tops: string[],
  text: string,
  nearest: number,
): { said?: Said; read: number } {
  const asked = topicTerms(text);
  const deadline = Date.now() + LIMITS.rehearsalMs;
  const found: { said?: Said; read: number } = { read: 0 };
  for (const one of past) {
    const attendance = new Sessions(state).get(one)?.attendance ?? "";
    unlessSystemError(() => {
      for (const said of sentencesIn({ ...BLANK_SESSION, ...one, attendance }, asked, deadline)) {
        said.session.top = workTreeOf(said.facts.cwd ?? "", tops) ?? tops[0] ?? "";
        // A sentence that is no nearer than a memory is more likely that memory's source.
        if (said.share > nearest && said.score > (found.said?.score ?? 0)) found.said = said;
      }
    });
    if (found.said?.score === BEST_SCORE || Date.now() > deadline) break;
    found.read++;
  }
  return found;
}

/** Puts to the sentence each question that capture asks, in capture's order. */
function causeOf(engine: StoreEngine, { userHome }: Environment, said: Said): keyof typeof REASONS {
  const { sentence, event, events, session, facts } = said;
  const { storePaths, settings } = engine;
  const boundary = boundaryOf(storePaths, session, facts, {
    ...{ userHome, isFound: false, isTakenAsProject: false, isCopy: offPromptCheck(storePaths, session.agent) },
    written: isoTime(Math.floor(statSync(session.transcript).mtimeMs)),
  });
  const later = events.slice(events.indexOf(event) + 1);
  const nextTurn = later.findIndex(({ type }) => type === "prompt");
  const restOfTurn = nextTurn < 0 ? later : later.slice(0, nextTurn);
  if ([event, ...restOfTurn].some((one) => boundary.wasOff(one))) return "capture_off";
  const isOwn = (own: SessionEvent): boolean => "text" in own && own.text === event.text;
  if (!ownTurns(events, undefined, boundary).events.some(isOwn)) return "elsewhere";
  if (!isWanted(settings, session, facts, event) || !isAllowed(engine, sentence)) return "excluded";
  if (event.type !== "prompt") return event.type;
  if (event.source) return "plan";
  if (isUnattended(session, facts)) return "unattended";
  const typed = typedSentences(cleanText(event.text, String));
  const isIt = (other: string): boolean => other.includes(sentence) || sentence.endsWith(other);
  if (!typed.some(isIt)) return "paste";
  return plainRules(typed).some(isIt) ? "unread" : "not_lasting";
}

/** The owner's own save, which needs no mark. */
const saving = (text: string): Step =>
  readsAsOrder(text)
    ? step("to make it a rule", `remember --kind preference ${commandText(text)}`)
    : step("to save it", `remember ${commandText(text)}`);

/** Says why no memory holds the text. An agent's shell is told nothing of past sessions, which `recall` would not show. */
export function whyUncaptured(
  { engine, caller }: Request,
  here: Environment,
  text: string,
  nearest: number,
): Judgement & { text: string } {
  const blocklist = new PurgeBlocklist(engine);
  const clean = (words: string): string => oneLine(visible(engine.redact(words).text));
  const never = (cause: Cause, reason: string, words: string, next = saving(words)) => ({
    ...judged("never_captured", reason, ...(isAllowed(engine, words) ? [next] : [])),
    ...{ cause, text: words },
  });
  if (caller.agent !== undefined)
    return never(
      "not_found",
      "Only active memories were searched. In the user's own terminal, the rest and past sessions are too.",
      text,
    );
  const tops = here.code && topicTerms(text).length > 0 ? workTrees(here.code.top) : [];
  const { said, read, all } = withState(engine, (state) => {
    const past = tops.length > 0 ? pastSessions(state, tops, here) : [];
    return { ...findSaid(state, past, tops, text, nearest), all: past.length };
  });
  if ([text, said?.sentence ?? ""].some((words) => blocklist.hasText(words) || blocklist.blank(words) !== words))
    return { ...judged("purged", "It was purged, so nothing captures it again.", saving(text)), text: "" };
  if (!said) {
    const logs =
      read < all ? `the latest ${read} of ${all} session logs` : `this project's ${plural(all, "session log")}`;
    return never(
      "not_found",
      all > 0 ? `No sentence in ${logs} says it either.` : "No session log has it either.",
      text,
    );
  }
  const { agent, session } = said.session;
  const cause = causeOf(engine, here, said);
  const next = cause === "unread" ? step("to read it now", `import --from ${agent}`) : undefined;
  const ms = parseTime(said.event.at ?? "");
  // A secret is often known by the words around it, which may be in another sentence.
  const isWhole = clean(said.event.text).includes(clean(said.sentence));
  const words = clean(isWhole && isAllowed(engine, said.sentence) ? said.sentence : text);
  return { ...never(cause, REASONS[cause], words, next), said_in: { agent, session, at: ms ? isoTime(ms) : null } };
}
