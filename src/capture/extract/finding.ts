import type { Kind } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";

/** Something worth keeping, already redacted, on its way to the store. */
export interface Finding {
  type: "rule" | "fix" | "episode" | "decision" | "note" | "rewind";
  /** Names where it came from, so that reading the same source again finds it already saved, or already forgotten. */
  key: string;
  agent: string;
  session: string;
  kind: Kind;
  title?: string | undefined;
  body: string;
  tags: string[];
  at: string | undefined;
  /** The work tree and branch that the session ran in, and the files there that an episode touched. */
  top: string;
  branch?: string | undefined;
  files?: string[];
  /** For a decision: the keys of its turns, and of the decision that they had reached before outside text. */
  turns?: string[];
  replaces?: string;
  onlyIfAmends?: boolean;
  /** The session had read outside text by then. */
  isExposed?: boolean;
  /** A hook found it as it was typed. */
  isLive?: boolean;
  undone?: Undone;
}

/** What a rewind took back. */
export interface Undone {
  /** The keys of its turns, and when the first began. */
  turns: string[];
  since: string | undefined;
  /** The keys of the decisions that may rest on them. */
  decisions?: string[];
  /** The hashes of each prompt's sentences, and those of them that no earlier turn of the session has too. */
  messages: string[][];
  sentences: string[];
  /** From the state: the rules that other sessions have stated too, and those that were retired in these turns. */
  restated?: string[];
  retired?: string[];
  /** The turns were not rewound, but belong to another repository. */
  isElsewhere?: boolean | undefined;
}

/** One opaque word: keys are searchable, and "fix" or "rule" in every key would match too many queries. */
export const sourceKey = (...parts: (string | undefined)[]): string =>
  `~${sha256Hex(JSON.stringify(parts)).slice(0, 20)}`;
