import { randomBytes } from "node:crypto";
import { sha256Hex } from "../platform/hash.ts";

export const newSecret = (): string => randomBytes(32).toString("base64url");

/** Secrets are looked up by hash, so that the time of a lookup tells nothing about them. */
const keyOf = (secret: string): string => sha256Hex(secret);

/** Random secrets, each of which stands for a value. Past `most`, the one that was used longest ago is dropped. */
export class Tickets<Value> {
  readonly #issued = new Map<string, { value: Value; expiresMs: number }>();
  readonly #most: number;
  readonly #lifeMs: number;

  constructor(most: number, lifeMs = Infinity) {
    this.#most = most;
    this.#lifeMs = lifeMs;
  }

  issue(value: Value): string {
    const secret = newSecret();
    this.#issued.set(keyOf(secret), { value, expiresMs: Date.now() + this.#lifeMs });
    for (const key of [...this.#issued.keys()].slice(0, -this.#most)) this.#issued.delete(key);
    return secret;
  }

  find(secret = ""): Value | undefined {
    const key = keyOf(secret);
    const ticket = this.#issued.get(key);
    this.#issued.delete(key);
    if (!ticket || Date.now() >= ticket.expiresMs) return undefined;
    this.#issued.set(key, ticket);
    return ticket.value;
  }

  /** Like `find`, but only once. */
  spend(secret = ""): Value | undefined {
    const value = this.find(secret);
    this.#issued.delete(keyOf(secret));
    return value;
  }
}
