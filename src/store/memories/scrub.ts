// Removes secrets from text on its way into a store, and finds those that are already stored.
import type { Denylist } from "../../model/denylist.ts";
import { KedgeError } from "../../model/errors.ts";
import type { SharedMemory } from "../../model/hub/messages.ts";
import type { Redactor } from "../../model/redaction/redact.ts";
import type { Anchor, Memory } from "../../model/schemas/memory.ts";
import type { GuardInput } from "../../model/schemas/rule.ts";
import { defaultTitle, hasOwnTitle, oneLine } from "../../model/text.ts";
import { isRestricted } from "./restricted.ts";

type Words = Pick<Memory, "title" | "body" | "tags" | "anchors">;

interface RuleParts {
  paths?: string[] | undefined;
  guard?: GuardInput | undefined;
}

const patternsOf = ({ paths = [], guard: { commands = [], paths: guarded = [] } = {} }: RuleParts): string[] => [
  ...paths,
  ...commands,
  ...guarded,
];

const ONLY_MARKERS = /^(\s|\[redacted:[^\]]*\])*$/;

/** An anchor's sketch, and the key that capture makes from a finding's source. */
const OWN_HASH = /,\s*"sketch": ?"([\w+/=-]*)"|^key: "(~[0-9a-f]{20})"/gm;
const LONE_FIRST_WORD = /^\s*\S+(?= *(\n|$))/;
const NAME_SUFFIX = /~[0-9a-f]{12}$/;

export function redactFile(redact: Redactor, bytes: Buffer): ReturnType<Redactor> {
  // A file that was saved as UTF-16 holds its secrets too, with a NUL beside each character.
  const text = bytes.toString().replaceAll("\0", "");
  // Each is a named random value, as a secret is, so it counts only if it has a known format.
  const unlessOwn = (field: string, sketch?: string, key = ""): string =>
    redact(sketch ?? key).kinds.length > 0 ? field : "";
  return redact(text.replace(OWN_HASH, unlessOwn));
}

export const secretsInFile = (redact: Redactor, bytes: Buffer): string[] => redactFile(redact, bytes).kinds;

/** A body that opens with one bare word may be the value of which its title or key is the name. */
export function redactUnderLabels(
  redact: Redactor,
  body: string,
  labels: (string | undefined)[],
): ReturnType<Redactor> {
  const word = LONE_FIRST_WORD.exec(body)?.[0];
  for (const label of labels) {
    if (!word || !label) continue;
    const heading = `${redact(label).text}\n`;
    const { text, kinds } = redact(heading + word);
    if (kinds.length > 0 && text.startsWith(heading))
      return { text: text.slice(heading.length) + body.slice(word.length), kinds };
  }
  return { text: body, kinds: [] };
}

/** What would now be removed from a stored memory, as when a pattern was added after it was saved. */
export function secretsInMemory(redact: Redactor, memory: Memory): string[] {
  if (isRestricted(memory)) return [];
  const { body, title, tags, key = "" } = memory;
  const alone = [
    body,
    hasOwnTitle(memory) ? title : "",
    ...tags,
    ...patternsOf(memory),
    ...[memory.extra?.proposed_guard, memory.extra?.offered_guard].flatMap((guard) => patternsOf({ guard })),
    key.replace(NAME_SUFFIX, ""),
  ].flatMap((text) => (text ? redact(text).kinds : []));
  return [...new Set([...alone, ...redactUnderLabels(redact, body, [hasOwnTitle(memory) ? title : "", key]).kinds])];
}

/** A stored memory's words, without what would now be removed from them. */
export function withoutSecrets(redact: Redactor, memory: Memory): Memory {
  // A published memory is read again whenever the patterns change.
  if (memory.published) return memory;
  const clean = (text: string): string => redact(text).text;
  const title = hasOwnTitle(memory) ? memory.title : undefined;
  // Capture's keys are hashes.
  const key = memory.key?.startsWith("~") ? undefined : memory.key;
  const body = redactUnderLabels(redact, clean(memory.body), [title, key]).text;
  return {
    ...memory,
    body,
    // A title that was cut from the body may hold too little of a secret to be recognised.
    title: title ? clean(title) : body === memory.body ? memory.title : defaultTitle(body),
    tags: memory.tags.map(clean),
    ...(key && { key: clean(key.replace(NAME_SUFFIX, "")) + (NAME_SUFFIX.exec(key)?.[0] ?? "") }),
  };
}

/** What a scrubber needs. A store has these, and so has a hub. */
export interface ScrubRules {
  redact: Redactor;
  refuseDenied: Denylist;
  keyedHash(text: string): string;
}

/** Redacts a name. A keyed hash is added, so that two names that differ only in their secret stay distinct. */
export function redactName(rules: ScrubRules, name: string, clean: string = rules.redact(name).text): string {
  return clean === name.toWellFormed() ? clean : `${clean}~${rules.keyedHash(name).slice(0, 12)}`;
}

/** Checks the fields of one request against the denylist, redacts them, and notes the kinds of secret removed. */
export class Scrubber {
  readonly #rules: ScrubRules;
  readonly #kinds = new Set<string>();

  constructor(rules: ScrubRules) {
    this.#rules = rules;
  }

  get kinds(): string[] {
    return [...this.#kinds];
  }

  text(value: string): string {
    this.#rules.refuseDenied(value);
    return this.#redact(value);
  }

  line(value: string): string {
    const line = oneLine(this.text(value));
    return line === value ? line : this.text(line);
  }

  body(value: string, labels: (string | undefined)[] = []): string {
    const alone = this.text(value.replace(/\r\n?/g, "\n"));
    const { text: body, kinds } = redactUnderLabels(this.#rules.redact, alone, labels);
    for (const kind of kinds) this.#kinds.add(kind);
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

  /** The paths and guard of a rule, as they are. One that holds a secret is refused: redacted, it would match nothing. */
  patterns<Rule extends RuleParts>({ paths, guard }: Rule): Pick<Rule, "paths" | "guard"> {
    for (const pattern of patternsOf({ paths, guard })) {
      this.#rules.refuseDenied(pattern);
      const { kinds } = this.#rules.redact(pattern);
      if (kinds.length === 0) continue;
      const message = `A path or guard holds a secret (${kinds.join(", ")}).`;
      throw new KedgeError("INVALID_INPUT", message, "Leave the secret out: a guard needs only some of the words.");
    }
    return { paths, guard };
  }

  /** All the free text of a memory that was written elsewhere. */
  words({ title, body, tags, anchors }: Words): Words {
    return { title: this.line(title), body: this.body(body), tags: this.tags(tags), anchors: this.anchors(anchors) };
  }

  anchors(anchors: Anchor[]): Anchor[] {
    const clean = (_field: string, value: unknown): unknown =>
      typeof value === "string" ? this.#redact(value) : value;
    return anchors.map(({ hash, head, sketch, commit, ...named }) => ({
      ...JSON.parse(JSON.stringify(named, clean)),
      hash,
      head,
      sketch,
      commit,
    }));
  }

  /** A memory that has come over the wire, to a hub or from one. */
  shared(memory: SharedMemory): SharedMemory {
    const { title, body, tags, anchors } = this.words(memory);
    this.patterns(memory);
    const clean = { ...memory, title, body, tags, anchors, agent: this.refuseSecret("agent", memory.agent) };
    // Adding a field to a spread object is several times slower, and most memories have no key.
    if (memory.key) clean.key = this.name(memory.key);
    return clean;
  }

  /** Redacts a key or a session's name. Many names are hashes, so the denylist is not applied. */
  name(value: string): string {
    return redactName(this.#rules, value, this.#redact(value));
  }

  /** Throws if `value` holds a secret. For text that goes into a row for good, and means nothing once redacted. */
  refuseSecret(field: string, value: string): string {
    // An agent's name arrives in lower case, which hides an all-capitals key without destroying it.
    const { kinds } = this.#rules.redact(field === "agent" ? `${value} ${value.toUpperCase()}` : value);
    if (kinds.length === 0) return value;
    const message = `"${field}" holds a secret (${kinds.join(", ")}), and would go on the ledger for good.`;
    throw new KedgeError("INVALID_INPUT", message, `Choose another ${field}.`);
  }

  #redact(value: string): string {
    const { text, kinds } = this.#rules.redact(value.toWellFormed());
    for (const kind of kinds) this.#kinds.add(kind);
    return text;
  }
}
