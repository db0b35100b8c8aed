import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { isoTime } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { Redactor } from "../../model/redaction/redact.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from "../../platform/durable.ts";
import { statePath } from "./state-files.ts";

const FILE_BYTES = 256 * 1024;
const LINE_CHARS = 600;

export interface LogEntry {
  at: string;
  level: "info" | "error";
  message: string;
}

/** A bounded, redacted record of migrations, recoveries and failures: one file and its predecessor. */
export class Log {
  readonly file: string;
  readonly #folder: string;
  readonly #redact: Redactor;

  constructor(folder: string, redact: Redactor) {
    this.file = statePath({ state: folder }, "kedge.log");
    this.#folder = folder;
    this.#redact = redact;
  }

  readonly info = (message: string): void => this.#write("info", message);
  readonly error = (message: string): void => this.#write("error", message);

  entries(): LogEntry[] {
    const lines = (readIfPresent(this.file)?.toString() ?? "").matchAll(/^(\S+) (info|error) (.*)$/gm);
    return [...lines].map(([, at = "", level, message = ""]) => ({ at, level: level as LogEntry["level"], message }));
  }

  #write(level: LogEntry["level"], message: string): void {
    const text = shorten(oneLine(visible(this.#redact(message).text)), LINE_CHARS);
    // A full or read-only disk must not turn a note into a failure.
    unlessSystemError(() => {
      mkdirSync(this.#folder, PRIVATE_FOLDER);
      const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
      // On Windows a program that follows the log holds it, and that must cost neither a wait nor the note.
      if (size > FILE_BYTES) unlessSystemError(() => renameSync(this.file, `${this.file}.1`));
      appendFileSync(this.file, `${isoTime(Date.now())} ${level} ${text}\n`, PRIVATE_FILE);
    });
  }
}
