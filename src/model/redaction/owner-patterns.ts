import { type Context, createContext, Script } from "node:vm";
import { KedgeError, systemCode } from "../errors.ts";
import { allMatches, type Finder } from "./spans.ts";

export interface OwnerPattern {
  name: string;
  /** The source of a JavaScript regular expression. */
  pattern: string;
}

const TIME_LIMIT_MS = 1000;
const UNWATCHED_STEPS = 1e7;

export function createOwnerFinder({ name, pattern }: OwnerPattern): Finder {
  const regex = compile({ name, pattern });
  const safeLength = longestSafeText(pattern);
  return (text) => {
    const search = () => allMatches(regex, text);
    const matches = text.length <= safeLength ? search() : withTimeLimit(name, search);
    return matches.map(({ 0: secret, index }) => ({ start: index, end: index + secret.length, kind: name }));
  };
}

function refusal(name: string, problem: string, remedy: string, cause?: unknown): KedgeError {
  return new KedgeError("INVALID_SETTINGS", `The pattern "${name}" ${problem}.`, remedy, { cause });
}

function compile({ name, pattern }: OwnerPattern): RegExp {
  if (!/^[^[\]\r\n]{1,100}$/.test(name)) {
    throw refusal(name, "has a name that cannot go in a marker", "Use 1 to 100 characters, without square brackets.");
  }
  let regex: RegExp;
  try {
    // Exempt from the pattern check: the owner writes it, so its searches have a time limit instead.
    regex = new RegExp(pattern, "gm");
  } catch (error) {
    // The engine's message quotes the pattern, which may spell out the secret; only its reason is passed on.
    const reason = (error as Error).message.split(": ").at(-1);
    throw refusal(name, `is not a valid regular expression (${reason})`, "Correct it in the settings, or remove it.");
  }
  if (regex.test("")) {
    throw refusal(name, "matches the empty string", "Make it need at least one character, such as with + for *.");
  }
  return regex;
}

/**
 * A time limit starts a thread, which costs far more than most searches, so searches that cannot run long go without.
 * Each repeat or backreference multiplies the worst case by the text's length and each choice doubles it; a repeated
 * group has no such bound.
 */
function longestSafeText(pattern: string): number {
  if (/\)[*+{]/.test(pattern)) return 0;
  const repeats = pattern.match(/[*+]|,\d*\}|\{\d{3}|\\[1-9k]/g)?.length ?? 0;
  const choices = pattern.match(/[?|]/g)?.length ?? 0;
  return Math.floor((UNWATCHED_STEPS / 2 ** choices) ** (1 / (repeats + 1)));
}

let watchdog: { script: Script; context: Context } | undefined;

function withTimeLimit<T>(name: string, search: () => T): T {
  watchdog ??= { script: new Script("search()"), context: createContext() };
  const { script, context } = watchdog;
  context.search = search;
  try {
    return script.runInContext(context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (systemCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && !(error instanceof RangeError)) throw error;
    throw refusal(
      name,
      "takes too long to match",
      "Rewrite it without nested or overlapping repeats, such as (a+)+.",
      error,
    );
  } finally {
    context.search = undefined;
  }
}
