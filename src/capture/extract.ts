import { resolve } from "node:path";
import { pathWithin } from "../code/tree/work-tree.ts";
import { isoTime, parseTime } from "../model/dates.ts";
import { LIMITS } from "../model/limits.ts";
import type { TaskRun } from "../recall/commands/runs.ts";
import { type Citation, idsIn } from "../recall/usage.ts";
import { realPath } from "../store/site.ts";
import type { Failure } from "./commands/fixes.ts";
import { followCommand } from "./commands/follow.ts";
import { askedIn, conclusionIn, episodeOf, isWorthKeeping, type Turn } from "./episode.ts";
import type { SessionEvent } from "./events.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { isOutside } from "./outside.ts";
import { withCapital } from "./rules/capital.ts";
import { extractRules } from "./rules/extract.ts";
import { extractReversals } from "./rules/reversals.ts";

const RULE_CHARS = 2000;
const MOST_RULES = 12;

const OUR_TEXT =
  /(?:<|&lt;)kedge-memory(?:>|&gt;)[\s\S]*?(?:(?:<|&lt;)\/kedge-memory(?:>|&gt;)|$)|^.*\[mem-[a-z2-7]{10}[ ,].*$/gm;

/** What must be remembered of a session between two reads. All text in it is redacted. */
export interface SessionProgress {
  turn?: Turn | undefined;
  failures: Failure[];
  isExposed: boolean;
}

interface Origin {
  agent: string;
  session: string;
  top: string;
  cwd: string;
  branch: string | undefined;
}

/** Turns a session's events, in order, into rules, fixes and episodes. */
export class Extractor {
  readonly progress: SessionProgress;
  readonly citations: Citation[] = [];
  readonly runs: TaskRun[] = [];
  readonly #origin: Origin;
  readonly #redact: (text: string) => string;
  readonly #findings: Finding[] = [];
  #isTurnNews = false;
  #hasRunCommand = false;

  constructor(origin: Origin, progress: SessionProgress, redact: (text: string) => string) {
    this.#origin = origin;
    this.progress = progress;
    this.#redact = redact;
  }

  take(event: SessionEvent): void {
    const { progress } = this;
    const ms = event.at === undefined ? undefined : parseTime(event.at);
    const at = ms === undefined ? undefined : isoTime(ms);
    if (event.type === "prompt") this.#onPrompt(event.text, at);
    else if (event.type === "reply") this.#onReply(event.text, ms ?? Date.now());
    else if (event.type === "edit") this.#onEdit(event.path);
    else if (event.type === "command") {
      this.#hasRunCommand ||= !isOutside(event);
      const { fixes, runs } = followCommand(progress, event.command, this.#origin, this.#redact);
      const { agent, session } = this.#origin;
      for (const run of runs) this.runs.push({ ...run, agent, session, at_ms: ms ?? Date.now() });
      for (const fix of fixes)
        this.#found({ type: "fix", kind: "fix", key: sourceKey("fix", ...fix.tags), ...fix, at });
    }
  }

  /** Ends the turn in hand without starting another, so that the answer to an excluded prompt is left out with it. */
  skipTurn(): void {
    this.#emitEpisode();
    this.progress.turn = undefined;
    this.#hasRunCommand = false;
  }

  /** All that was found, with the turn in hand as far as it has got. More of that turn revises its episode. */
  finish(): Finding[] {
    this.#emitEpisode();
    return this.#findings;
  }

  #clean(text: string): string {
    return this.#redact(text).replace(OUR_TEXT, "").toWellFormed().trim();
  }

  #onPrompt(original: string, at: string | undefined): void {
    this.skipTurn();
    const text = this.#clean(original);
    if (!text) return;
    const { agent, session } = this.#origin;
    // A forked session copies its parent's turns, times and all, under a new id.
    const key = sourceKey(agent, at ?? session, text);
    const rules = extractRules(text)
      .filter((rule) => rule.length <= RULE_CHARS)
      .slice(0, MOST_RULES);
    this.progress.turn = { key, at, asked: askedIn(text, rules), conclusion: "", files: [] };
    const findingOf = (said: string) => ({ type: "rule", kind: "preference", key: sourceKey(key, said), at }) as const;
    for (const rule of rules) this.#found({ ...findingOf(rule), body: withCapital(rule, text), tags: [] });
    const isNew = (sentence: string): boolean =>
      !rules.some((rule) => rule.includes(sentence) || sentence.includes(rule));
    for (const body of extractReversals(text).filter(isNew).slice(0, MOST_RULES))
      this.#found({ ...findingOf(body), body, tags: [], onlyIfCorrects: true });
  }

  #onReply(text: string, at_ms: number): void {
    const { turn } = this.progress;
    const source = turn?.key ?? sourceKey(this.#origin.agent, this.#origin.session);
    for (const id of idsIn(text)) this.citations.push({ id, source, at_ms });
    const said = turn && conclusionIn(this.#clean(text));
    if (!turn || !said) return;
    turn.conclusion = said;
    this.#isTurnNews = true;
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
    const path = pathWithin(this.#origin.top, realPath(resolve(this.#origin.cwd, file)));
    return path && path === this.#redact(path) ? path : undefined;
  }

  #emitEpisode(): void {
    const { turn, isExposed } = this.progress;
    if (!turn || !this.#isTurnNews) return;
    this.#isTurnNews = false;
    const body = isWorthKeeping(turn, this.#hasRunCommand) && episodeOf(turn, isExposed);
    const { key, at, files } = turn;
    if (body) this.#found({ type: "episode", kind: "episode", key, body, tags: [], at, files });
  }

  #found(finding: Omit<Finding, "agent" | "session" | "top">): void {
    const { agent, session, top, branch } = this.#origin;
    this.#findings.push({ ...finding, agent, session, top, branch, isExposed: this.progress.isExposed });
  }
}
