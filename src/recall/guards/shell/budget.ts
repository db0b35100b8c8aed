import { createRequire } from "node:module";
import { KedgeError, systemCode } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";

/** Watching the clock takes a thread, which a shorter text is not worth. */
const LONG_TEXT = 8000;

export const tooMuch = (cause: string): KedgeError =>
  new KedgeError("TOO_LARGE", `No guard could check this command: it ${cause}.`, "Split it into simpler commands.");

/** Bounds the work on one command, since loops, functions and variables can multiply a short text. */
export class Budget {
  #steps = 0;
  #characters = 0;
  #depth = 0;

  spend(steps: number, characters = 0): void {
    this.#steps += steps;
    this.#characters += characters;
    if (this.#steps > LIMITS.guardSteps) throw tooMuch("expands to too many words and commands");
    if (this.#characters > 4 * LIMITS.guardCommandChars) throw tooMuch("expands to too much text");
  }

  counted(text: string): string {
    this.spend(0, text.length);
    return text;
  }

  /** A parser counts nothing, and Bash's takes quadratic time over some texts, such as openings that never close. */
  parsing<T>(text: string, work: () => T): T {
    if (this.counted(text).length < LONG_TEXT) return work();
    const vm: typeof import("node:vm") = createRequire(import.meta.url)("node:vm");
    try {
      return vm.runInNewContext("work()", { work }, { timeout: LIMITS.guardParseMs });
    } catch (error) {
      throw systemCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? tooMuch("takes too long to read") : error;
    }
  }

  nested<T>(work: () => T): T {
    if (++this.#depth > LIMITS.guardDepth) throw tooMuch("is nested too deeply");
    const result = work();
    this.#depth--;
    return result;
  }
}
