// Keeps secrets, purged text and what the denylist matches out of the commit index.
import { type Message, unwrap } from "../../code/history/message.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/memoize.ts";
import { createOwnerFinder } from "../../model/redaction/owner-patterns.ts";
import { splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { StoreEngine } from "../../store/index.ts";

export interface Cleaner {
  /** Undefined if the denylist matches it. */
  message(message: Message): Message | undefined;
  /** Whether a path or a symbol may be stored as it is. */
  allows(name: string): boolean;
}

/** The start of a long text, up to the end of a sentence. */
function bounded(text: string): string {
  if (text.length <= LIMITS.commitMessageChars) return text;
  const whole = splitSentences(text.slice(0, LIMITS.commitMessageChars - 2), { verbatim: true }).slice(0, -1);
  return whole.length > 0 ? `${whole.join("").trimEnd()} …` : shorten(text, LIMITS.commitMessageChars);
}

export function commitCleaner(engine: StoreEngine): Cleaner {
  const { redact, settings } = engine;
  const blocklist = new PurgeBlocklist(engine);
  const finders = settings.denylist.map(({ id, pattern }) => createOwnerFinder({ name: id, pattern }));
  const isDenied = (text: string): boolean => finders.some((find) => find(text).length > 0);
  /** An excerpt joins even the lines that are stored apart. */
  const safeOnOneLine = (paragraph: string): string => {
    if (!paragraph.includes("\n")) return paragraph;
    const { text, kinds } = redact(oneLine(paragraph));
    return kinds.length > 0 ? text : paragraph;
  };
  return {
    message({ subject, body }) {
      const written = visible(`${subject}\n\n${body}`);
      // Some secrets are known by their lines, and others only once the lines are joined.
      const lines = redact(written).text;
      const joined = unwrap(lines);
      if (isDenied(written) || isDenied(joined)) return undefined;
      const stored = joined === lines ? joined : redact(joined).text;
      const text = blocklist.blank(stored.split("\n\n").map(safeOnOneLine).join("\n\n"));
      const [first = ""] = text.split("\n", 1);
      return { subject: shorten(oneLine(first), LIMITS.titleChars), body: bounded(text.slice(first.length).trim()) };
    },
    allows: memoize((name) => blocklist.blank(redact(visible(name)).text) === name && !isDenied(name)),
  };
}
