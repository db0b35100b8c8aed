// The fixed lists of words and id patterns. They are apart from the schemas so that hooks need not load a validator.

export const KINDS = [
  "fact",
  "decision",
  "preference",
  "fix",
  "episode",
  "person",
  "project",
  "drift",
  "refinement",
] as const;
export const ORIGINS = ["owner", "agent", "captured", "imported", "team"] as const;
export const AUDIENCES = ["project", "agent"] as const;
export const SYNC_CLASSES = ["private", "shareable"] as const;
export const CLASSIFICATIONS = ["restricted"] as const;
export const STATUSES = ["active", "candidate", "superseded", "forgotten", "quarantined"] as const;
export const FRESHNESSES = ["fresh", "drifted", "stale", "unknown", "unanchored"] as const;

export type Kind = (typeof KINDS)[number];
export type Origin = (typeof ORIGINS)[number];
export type Audience = (typeof AUDIENCES)[number];
export type Status = (typeof STATUSES)[number];
export type Freshness = (typeof FRESHNESSES)[number];

/** The `agent` of a memory that came from no client. */
export const OWNER = "owner";

/** A memory's id, for use inside a larger pattern. */
export const ANY_MEMORY_ID = "mem-[a-z2-7]{10}";
export const MEMORY_ID = new RegExp(`^${ANY_MEMORY_ID}$`);

/** How an MCP reply opens after a save. Hooks know by it which memory the agent has seen. */
export const SAVED_AS = { created: "Saved as", updated: "Updated", unchanged: "Already saved as" };

export const isMemoryId = (value: unknown): value is string => typeof value === "string" && MEMORY_ID.test(value);

/** What a review can take from a file that was changed outside Kedge. */
export const ADOPTABLE_FIELDS = ["title", "tags", "body"] as const;
export type AdoptableField = (typeof ADOPTABLE_FIELDS)[number];

/** `foreign`: another tool appended a row about the file. */
export type ChangeReason = "edited" | "deleted" | "replaced" | "linked" | "new" | "foreign";
export type ChangeStatus = "pending" | "adopted" | "restored" | "discarded" | "superseded" | "purged";

export const CHANGE_ID = /^chg-[0-9a-f]{16}$/;

/** Each role may do all that the ones before it may. */
export const HUB_ROLES = ["reader", "writer", "curator"] as const;
export type HubRole = (typeof HUB_ROLES)[number];

export const USES = ["injected", "recalled", "opened", "cited"] as const;
export type Use = (typeof USES)[number];

export const ROLES = ["user", "assistant", "system", "tool"] as const;
export type Role = (typeof ROLES)[number];
export const TRANSCRIPT_CLASSES = ["confidential", "restricted"] as const;
export type TranscriptClass = (typeof TRANSCRIPT_CLASSES)[number];

/** A transcript's id is used as a file's name. */
export const TRANSCRIPT_ID = /^[A-Za-z0-9][\w.-]{0,127}$/;
export const DREAM_ID = /^[0-9A-HJKMNP-TV-Z]{26}$/;
export const PROPOSAL_ID = /^P[0-9A-HJKMNP-TV-Z]{8}$/;

export const RECALL_METHODS = ["lexical", "hybrid", "reranked"] as const;

/** The tag of an agent's words that came after outside text, and may repeat what that said. */
export const OUTSIDE_TAG = "after-outside-text";
/** The tag of an episode whose question a program asked. */
export const UNATTENDED_TAG = "unattended";

/** What git's HEAD file names where refs are kept in binary tables (reftable). No real branch can have this name. */
export const REFTABLE_BRANCH = ".invalid";

/** A commit is named by its hash, or by the start of it. */
export const isCommitId = (id: string): boolean => /^[\da-f]{7,64}$/.test(id);
