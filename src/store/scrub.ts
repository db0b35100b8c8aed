import { KedgeError } from "../model/errors.ts";
import { oneLine } from "../model/text.ts";
import { keyedHash } from "./keys.ts";
import type { Storage } from "./storage.ts";

const ONLY_MARKERS = /^(\s|\[redacted:[^\]]*\])*$/;

/** Holds the fields of one request to the denylist, redacts them, and keeps the kinds of secret that it removed. */
export class Scrubber {
  readonly #storage: Storage;
  readonly #kinds = new Set<string>();

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  get kinds(): string[] {
    return [...this.#kinds];
  }

  text(value: string): string {
    this.#storage.refuseDenied(value);
    return this.#redact(value);
  }

  line(value: string): string {
    return this.text(oneLine(this.text(value)));
  }

  body(value: string): string {
    const body = this.text(value.replace(/\r\n?/g, "\n"));
    if (!ONLY_MARKERS.test(body)) return body;
    const remedy = "Say where the secret is kept instead of what it is.";
    throw new KedgeError(
      "INVALID_INPUT",
      `"body" is empty once its secrets are removed (${this.kinds.join(", ")}).`,
      remedy,
    );
  }

  tags(values: string[]): string[] {
    return [...new Set(values.map((tag) => this.line(tag)))];
  }

  /** Two names that differ only in their secret must stay two names. Many are hashes, so the denylist is not asked. */
  name(value: string): string {
    const clean = this.#redact(value);
    return clean === value.toWellFormed() ? clean : `${clean}~${keyedHash(this.#storage.site, value).slice(0, 12)}`;
  }

  /** For text that goes into a row, which can never be erased, and that means nothing once redacted. */
  refuseSecret(field: string, value: string): string {
    // An agent's name arrives in lower case, which hides an all-capitals key without destroying it.
    const { kinds } = this.#storage.redact(field === "agent" ? `${value} ${value.toUpperCase()}` : value);
    if (kinds.length === 0) return value;
    const message = `"${field}" holds a secret (${kinds.join(", ")}), and would go on the ledger for good.`;
    throw new KedgeError("INVALID_INPUT", message, `Choose another ${field}.`);
  }

  #redact(value: string): string {
    const { text, kinds } = this.#storage.redact(value.toWellFormed());
    for (const kind of kinds) this.#kinds.add(kind);
    return text;
  }
}
