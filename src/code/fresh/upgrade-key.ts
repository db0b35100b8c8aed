// Tells the memories that Kedge 0.1.0 anchored by itself. They are judged by other anchors, which the cache holds.
import type { Anchor, Memory } from "../../model/schemas/memory.ts";
import { sha256Hex } from "../../platform/hash.ts";

/** What is needed to judge a memory. Its text is needed only for anchors from 0.1.0. */
export type Anchored = Pick<Memory, "anchors"> &
  Partial<Pick<Memory, "title" | "body" | "kind" | "origin" | "published">>;

/** Whether Kedge made this anchor, and without a claim, as only 0.1.0 did. */
export const isOutdated = ({ auto, claim }: Anchor, { kind, origin }: Anchored): boolean =>
  claim === undefined && (auto === true || (kind === "episode" && origin === "captured"));

export const needsUpgrade = (memory: Anchored): boolean =>
  memory.body !== undefined && memory.anchors.some((anchor) => isOutdated(anchor, memory));

/** Undefined if the memory is judged by its own anchors. */
export const upgradeKey = (memory: Anchored): string | undefined =>
  needsUpgrade(memory)
    ? sha256Hex(JSON.stringify([memory.title, memory.body, memory.anchors])).slice(0, 32)
    : undefined;
