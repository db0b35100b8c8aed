import type { Memory } from "../../model/schemas/memory.ts";
import { termsOf } from "../index/terms.ts";

const TELLS_TIME =
  /\b(?:yesterday|today|tomorrow|tonight|ago|last|next|recently|weekend|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b/i;

/** What the terms of an entry in a conversation do not show. */
interface Cues {
  /** The term of a leading "Label: ", which names who speaks or what about. */
  label: string;
  asks: boolean;
  tellsTime: boolean;
}

/**
 * Whether a memory is read in the light of its session. What an agent saves, and a captured rule or fix, is read
 * by itself: there the session only says where it came from.
 */
export function isInConversation({ session, origin, kind }: Memory): boolean {
  return session !== undefined && (kind === "episode" || (origin !== "agent" && origin !== "captured"));
}

/** As the index keeps them: empty for a memory that is in no conversation. */
export function encodeCues(memory: Memory): string {
  if (!isInConversation(memory)) return "";
  const { body } = memory;
  const [label = ""] = termsOf(/^(\S{1,40}): /.exec(body)?.[1] ?? "");
  return `${Number(/[?？]/.test(body))}${Number(TELLS_TIME.test(body))}${label}`;
}

export const decodeCues = (cues: string): Cues => ({
  asks: cues[0] === "1",
  tellsTime: cues[1] === "1",
  label: cues.slice(2),
});
