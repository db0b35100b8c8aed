// Wraps the file, folder or stream that is being imported, with the peeks at its start that formats recognise it by.

import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import type { Fields } from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import { parseObject } from "../../platform/json-object.ts";
import { decodeLines } from "../../platform/text.ts";
import { realPath } from "../../store/home/index.ts";
import { reading, startOf } from "../input-file.ts";
import type { ImportSource } from "../read-lines.ts";

const HEAD_BYTES = 64 * 1024;
const SAMPLED_LINES = 20;

/** The machine and the project that an import runs in. */
export interface Machine {
  env: Record<string, string | undefined>;
  userHome: string;
  /** Kedge's home folder. */
  home: string;
  /** The top of the work tree, if there is one. */
  top: string | undefined;
}

/** What is being imported: a folder, a file, or a stream, which is never looked at before it is read. */
export class Source {
  readonly input: ImportSource;
  /** Empty for a stream. */
  readonly path: string;
  readonly machine: Machine;
  /** The project that was asked for, and the one that was taken. */
  project: string | undefined;
  taken: string | undefined;
  /** Redacts any part of the source that an error quotes. */
  readonly redact: (text: string) => string;
  readonly #stats: Stats | undefined;
  #head: string | undefined;

  constructor(
    input: ImportSource,
    machine: Machine,
    { project, redact = String }: { project?: string | undefined; redact?: (text: string) => string } = {},
  ) {
    this.input = input;
    this.machine = machine;
    this.project = project;
    this.redact = redact;
    this.#stats = typeof input === "string" ? reading(input, () => statSync(input)) : undefined;
    this.path = typeof input === "string" && !this.isStream ? realPath(resolve(input)) : "";
  }

  get isFolder(): boolean {
    return this.#stats?.isDirectory() === true;
  }

  get isFile(): boolean {
    return this.#stats?.isFile() === true;
  }

  get isStream(): boolean {
    return !this.isFile && !this.isFolder;
  }

  /** 0 for anything but a file. */
  get bytes(): number {
    return this.#stats?.isFile() ? this.#stats.size : 0;
  }

  get name(): string {
    return basename(this.path);
  }

  /** The start of a file, good enough to tell its format by. */
  get head(): string {
    this.#head ??= this.isFile ? new TextDecoder().decode(startOf(this.path, HEAD_BYTES)) : "";
    return this.#head;
  }

  /** Those of a file's first lines that are whole JSON objects. */
  get firstObjects(): Fields[] {
    return this.head
      .trim()
      .split(/[\r\n]+/, SAMPLED_LINES)
      .flatMap<Fields>((line) => parseObject<Fields>(line) ?? []);
  }

  /** The whole of a file, with line feeds. */
  text(): string {
    if (!this.isFile) throw this.refusal("is not a file", "Name the file that the other tool exported.");
    if (this.bytes > LIMITS.importFileBytes) {
      const message = `${this.input} is over the limit of ${LIMITS.importFileBytes / 2 ** 20} MiB for its format.`;
      throw new KedgeError("TOO_LARGE", message, "Export it in several parts.");
    }
    const text = decodeLines(reading(this.path, () => readFileSync(this.path)));
    if (text === undefined) throw this.refusal("is not UTF-8", "Save it as UTF-8.");
    return text;
  }

  json(): unknown {
    const text = this.text();
    try {
      return JSON.parse(text);
    } catch (error) {
      // The parser's own message quotes the file, which may hold a secret.
      const position = /at position (\d+)/.exec(String(error))?.[1];
      const where = position ? `, at line ${text.slice(0, Number(position)).split("\n").length}` : "";
      throw this.refusal(`is not valid JSON${where}`, "Correct it, or export it again.");
    }
  }

  refusal(fault: string, remedy: string): KedgeError {
    return new KedgeError(
      "INVALID_INPUT",
      `${typeof this.input === "string" ? this.input : "The input"} ${fault}.`,
      remedy,
    );
  }
}
