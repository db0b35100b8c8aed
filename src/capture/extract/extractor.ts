// Turns a session's prompts, replies, edits and commands into rules, fixes, episodes and decisions.
import { pathWithin } from "../../code/tree/work-tree.ts";
import { isoTime, parseTime } from "../../model/dates.ts";
import { LIMITS } from "../../model/limits.ts";
import { plainRules } from "../../model/rules.ts";
import type { SessionEvent } from "../../model/session-event.ts";
import { OUTSIDE_TAG, UNATTENDED_TAG } from "../../model/vocabulary.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import type { TaskRun } from "../../recall/commands/runs.ts";
import { type Citation, idsIn } from "../../recall/usage/usage.ts";
import { realPath } from "../../store/home/index.ts";
import type { TurnPlaces } from "../boundaries/own-turns.ts";
import type { Failure } from "../commands/find-fixes.ts";
import { followCommand } from "../commands/follow.ts";
import { decisionKeys, decisionOf } from "../decisions/decision.ts";
import { planContext } from "../decisions/plan-context.ts";
import { answered, isPushback, offerIn, stanceOf, statementsAmong } from "../decisions/stance.ts";
import { rewound, type Subject, withTurn } from "../decisions/subjects.ts";
import { cuedSentences } from "../rules/cues.ts";
import { cleanText, ruleFinding } from "../rules/rule-finding.ts";
import { sentenceHash, typedSentences } from "../rules/typed.ts";
import { withoutUndone } from "../sessions/rewind.ts";
import { conclusionOf } from "./conclusion.ts";
import {
  askedIn,
  dropNarration,
  episodeOf,
  isAfterthought,
  replyToKeep,
  savesWork,
  summaryOf,
  type Turn,
  withComment,
} from "./episode.ts";
import { type Finding, sourceKey } from "./finding.ts";

const EARLIER_CHARS = 500;
const MOST_STATED = 100;
const MOST_STEERING = 8;

/** What must be remembered of a session between two reads. All text in it is redacted. */
export interface SessionProgress {
  turn?: Turn | undefined;
  lastKey?: string;
  /** The latest subjects, with the turns that have been read of each. */
  subjects?: Subject[];
  /** The latest sentences that may be rules, as hashes, each with its turn's key. */
  stated?: [hash: string, turn: string][];
  failures: Failure[];
  isExposed: boolean;
  places?: TurnPlaces | undefined;
}

interface Origin {
  agent: string;
  session: string;
  top: string;
  cwd: string;
  branch: string | undefined;
  isUnattended: boolean;
  /** The key by which the store has, or has purged, the turn that has one of these keys or began at this time. */
  knownKey(keys: string[], at: string | undefined): string | undefined;
}

type Event<Type> = Extract<SessionEvent, { type: Type }>;

/** An event's time in two forms. Both are missing if the client recorded none that can be read. */
function timeOf({ at }: Pick<SessionEvent, "at">): { ms?: number; at?: string } {
  const ms = at === undefined ? undefined : parseTime(at);
  return ms === undefined ? {} : { ms, at: isoTime(ms) };
}

/** Takes one session's events in order. `progress` carries the unfinished turn from one read to the next. */
export class Extractor {
  readonly progress: SessionProgress;
  readonly citations: Citation[] = [];
  readonly runs: TaskRun[] = [];
  readonly #origin: Origin;
  readonly #redact: (text: string) => string;
  readonly #findings: Finding[] = [];
  #isTurnNews = false;

  constructor(origin: Origin, progress: SessionProgress, redact: (text: string) => string) {
    this.#origin = origin;
    this.progress = progress;
    this.#redact = redact;
  }

  take(event: SessionEvent): void {
    const { progress } = this;
    const { ms, at } = timeOf(event);
    if (progress.turn && (event.type === "edit" || event.type === "command")) dropNarration(progress.turn);
    if (event.type === "prompt") this.#onPrompt(event);
    else if (event.type === "rewind") this.#onRewind(event, at);
    else if (event.type === "reply") this.#onReply(event.text, ms ?? Date.now());
    else if (event.type === "answer")
      this.#steer(answered(cleanText(event.question, this.#redact), cleanText(event.answer, this.#redact)));
    else if (event.type === "plan") this.#onPlan(event.text);
    else if (event.type === "edit") this.#onEdit(event.path);
    else if (event.type === "command") {
      if (progress.turn && savesWork(event.command.text)) progress.turn.savesWork = true;
      const { fixes, runs } = followCommand(progress, event.command, this.#origin, this.#redact);
      const { agent, session } = this.#origin;
      for (const run of runs) this.runs.push({ ...run, agent, session, at_ms: ms ?? Date.now() });
      for (const fix of fixes)
        this.#found({ type: "fix", kind: "fix", key: sourceKey("fix", ...fix.tags), ...fix, at });
    }
  }

  /** Ends the current turn without starting another, so that the answer to an excluded prompt is left out with it. */
  skipTurn(): void {
    this.#emitTurn();
    this.progress.turn = undefined;
  }

  /** All that was found, with the current turn as far as it has got. More of that turn revises its episode. */
  finish(): Finding[] {
    this.#emitTurn();
    // A decision names its turns, so only its last version is kept, which follows them all.
    const last = new Map(this.#findings.map((finding) => [finding.key, finding]));
    return withoutUndone(this.#findings.filter((one) => one.type !== "decision" || last.get(one.key) === one));
  }

  /** A prompt's clean text and key. The key uses the time, since a fork copies its parent's turns under a new id. */
  #read(prompt: Event<"rewind">["undone"][number]): { text: string; key: string; at: string | undefined } {
    const text = cleanText(prompt.text, this.#redact);
    const { at } = timeOf(prompt);
    const { agent, session, knownKey } = this.#origin;
    const keyOf = (words: string): string => sourceKey(agent, at ?? session, words);
    const key = keyOf(prompt.whole ? cleanText(prompt.whole, this.#redact) : text);
    // A turn that was saved before one of its secrets was known as one keeps the key that it got then.
    const unredacted = keyOf(cleanText(prompt.whole ?? prompt.text, String));
    return { text, key: (unredacted !== key && knownKey([unredacted, key], at)) || key, at };
  }

  #onPrompt(prompt: Event<"prompt">): void {
    const { progress } = this;
    const { text, key, at } = this.#read(prompt);
    const typed = prompt.source || this.#origin.isUnattended ? [] : typedSentences(text);
    const rules = plainRules(typed);
    const stated = cuedSentences(typed).map((sentence): [string, string] => [sentenceHash(sentence), key]);
    if (stated.length > 0) progress.stated = [...(progress.stated ?? []), ...stated].slice(-MOST_STATED);
    const asked = prompt.isRulesOnly ? "" : askedIn(text, rules, prompt.source);
    const own = prompt.isRulesOnly ? [] : typed;
    const told = statementsAmong(own.filter((sentence) => !rules.some((rule) => rule.includes(sentence))));
    const stance = stanceOf(own);
    if (!prompt.isMidTurn) {
      this.skipTurn();
      // A prompt that could not be read has only its place in the session to be known by.
      const turnKey = text || at ? key : sourceKey(key, progress.lastKey);
      progress.turn = { key: turnKey, at, asked, conclusion: "", files: [], hasRule: rules.length > 0, told, stance };
      if (prompt.source === "plan" && asked) Object.assign(progress.turn, { plan: planContext(text), opensPlan: true });
      this.#isTurnNews = told.length > 0;
      progress.lastKey = turnKey;
    } else if (progress.turn) {
      const { turn } = progress;
      progress.turn = {
        ...turn,
        asked: withComment(turn.asked, asked),
        beforeComment: conclusionOf(turn.conclusion, EARLIER_CHARS),
      };
      if (isPushback(stance)) this.#steer(told);
    }
    for (const rule of rules) this.#found(ruleFinding(key, rule, at));
  }

  #onPlan(text: string): void {
    if (!this.progress.turn) return;
    this.progress.turn.plan = planContext(cleanText(text, this.#redact));
    this.#isTurnNews = true;
  }

  #steer(statements: string[]): void {
    const { turn } = this.progress;
    if (!turn || statements.length === 0) return;
    turn.steering = [...(turn.steering ?? []), ...statements].slice(-MOST_STEERING);
    this.#isTurnNews = true;
  }

  #onRewind({ undone, isElsewhere }: Event<"rewind">, at: string | undefined): void {
    const inHand = isElsewhere && this.progress.turn ? [this.progress.turn.key] : [];
    const stated = this.progress.stated?.filter(([, turn]) => inHand.includes(turn)).map(([hash]) => hash) ?? [];
    const prompts = undone.map((prompt) => this.#read(prompt));
    const turns = [...inHand, ...prompts.map(({ key }) => key)];
    if (turns.includes(this.progress.turn?.key ?? "")) this.progress.turn = undefined;
    const standing = this.progress.stated?.filter(([, turn]) => !turns.includes(turn)) ?? [];
    this.progress.stated = standing;
    const messages = prompts.map(({ text }) => typedSentences(text).map(sentenceHash));
    const sentences = [...stated, ...messages.flat()].filter((hash) => !standing.some(([other]) => other === hash));
    const key = sourceKey("rewind", ...turns);
    const { untouched, left, ended } = rewound(this.progress.subjects ?? [], turns, key);
    const decisions = ended.flatMap(decisionKeys);
    this.#found({
      type: "rewind",
      kind: "episode",
      key,
      body: "",
      tags: [],
      at,
      undone: { turns, decisions, sentences, messages, since: isElsewhere ? undefined : prompts[0]?.at, isElsewhere },
    });
    this.progress.subjects = [...untouched, ...left];
    for (const subject of left) this.#emitDecision(subject);
  }

  #onReply(text: string, at_ms: number): void {
    const { turn } = this.progress;
    const source = turn?.key ?? sourceKey(this.#origin.agent, this.#origin.session);
    for (const id of idsIn(text)) this.citations.push({ id, source, at_ms });
    if (!turn) return;
    const reply = cleanText(text, this.#redact);
    turn.offer = offerIn(reply);
    this.#isTurnNews = true;
    const said = replyToKeep(reply, this.progress.isExposed);
    if (!said || isAfterthought(said, turn)) return;
    turn.conclusion = turn.beforeComment ? `${turn.beforeComment} ${said}` : said;
    turn.isAfterOutsideText ||= this.progress.isExposed;
  }

  #onEdit(file: string): void {
    const { turn, failures } = this.progress;
    for (const failure of failures) failure.isCodeEdited = true;
    const path = this.#projectPath(file);
    if (!turn || !path || turn.files.includes(path) || turn.files.length >= LIMITS.anchors) return;
    turn.files.push(path);
    this.#isTurnNews = true;
  }

  /** Undefined for a file outside the project, or one with a secret in its name. */
  #projectPath(file: string): string | undefined {
    if (file.includes("\0")) return undefined;
    const path = pathWithin(this.#origin.top, realPath(resolveLocal(this.#origin.cwd, file)));
    return path && path === this.#redact(path) ? path : undefined;
  }

  #tagsOf(isAfterOutsideText: boolean | undefined): string[] {
    return [isAfterOutsideText && OUTSIDE_TAG, this.#origin.isUnattended && UNATTENDED_TAG].filter(
      (tag) => typeof tag === "string",
    );
  }

  #emitTurn(): void {
    const { turn, subjects = [] } = this.progress;
    if (!turn || !this.#isTurnNews) return;
    this.#isTurnNews = false;
    const body = episodeOf(turn);
    const { key, at, files } = turn;
    if (body)
      this.#found({
        type: "episode",
        kind: "episode",
        key,
        body,
        tags: this.#tagsOf(turn.isAfterOutsideText),
        at,
        files,
      });
    this.progress.subjects = withTurn(subjects, summaryOf(turn));
    this.#emitDecision(this.progress.subjects.at(-1) as Subject);
  }

  #emitDecision(subject: Subject): void {
    const decision = decisionOf(subject);
    const { isExposed } = this.progress;
    // A script's every run would fill the inbox.
    if (!decision || (isExposed && this.#origin.isUnattended)) return;
    subject.isDecided = !decision.onlyIfAmends;
    const [trusted, exposed] = decisionKeys(subject.key);
    const keys = isExposed ? { key: exposed, replaces: trusted } : { key: trusted };
    const turns = subject.turns.map(({ key }) => key);
    this.#found({ type: "decision", kind: "decision", ...decision, ...keys, turns, tags: this.#tagsOf(isExposed) });
  }

  #found(finding: Omit<Finding, "agent" | "session" | "top">): void {
    const { agent, session, top, branch } = this.#origin;
    this.#findings.push({ ...finding, agent, session, top, branch, isExposed: this.progress.isExposed });
  }
}
