import type { Memory } from "../model/schemas/memory.ts";
import { sha256Hex } from "../platform/hash.ts";

/** The parts of a memory that two machines can change apart from each other. */
export const PARTS = {
  words: ["title", "body"],
  anchors: ["anchors"],
  tags: ["tags"],
  kind: ["kind", "audience"],
  key: ["key"],
  status: ["status", "superseded_by"],
  supersedes: ["supersedes"],
} as const;
export type Part = keyof typeof PARTS;
export const PART_NAMES = Object.keys(PARTS) as Part[];

export type Parts = Pick<Memory, (typeof PARTS)[Part][number]>;

/** A short hash of each part, which is enough to tell later who changed it. */
export type FieldHashes = Record<Part, string>;

/** Sorts keys, since an anchor's fields come in one order from a file and in another from the hub. */
function inOrder(_field: string, value: unknown): unknown {
  const isRecord = typeof value === "object" && value !== null && !Array.isArray(value);
  return isRecord ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

export function fieldHashesOf(memory: Parts): FieldHashes {
  const hashOf = (part: Part): string => {
    const values = PARTS[part].map((field) => memory[field]);
    return sha256Hex(JSON.stringify(values, inOrder)).slice(0, 12);
  };
  return Object.fromEntries(PART_NAMES.map((part) => [part, hashOf(part)])) as FieldHashes;
}

export const isSame = (one: FieldHashes, other: FieldHashes | undefined): boolean =>
  PART_NAMES.every((part) => one[part] === other?.[part]);
