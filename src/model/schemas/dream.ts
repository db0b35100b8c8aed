import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { DREAM_ID, PROPOSAL_ID } from "../vocabulary.ts";

const dreamId = z.string().regex(DREAM_ID, "must be a dream's id, of 26 capitals and digits");
const proposalId = z.string().regex(PROPOSAL_ID, "must be a proposal's id, such as P7K2M9QXA");
const days = z.int().min(0).max(LIMITS.retentionDays).optional();

export const dreamSchema = z.strictObject({
  /** How long a memory must have been stale on the integration branch, if its code is still there. */
  stale_days: days,
  /** How old an episode that nobody recalled must be. */
  episode_days: days,
});
export type DreamInput = z.infer<typeof dreamSchema>;

export const dreamChoiceSchema = z.strictObject({
  /** The default is the latest dream. */
  dream_id: dreamId.optional(),
  /** The default is all of its proposals. */
  proposals: z.array(proposalId).min(1).optional(),
});
export type DreamChoice = z.infer<typeof dreamChoiceSchema>;

export const dreamUndoSchema = z.strictObject({
  id: z.string().refine((id) => DREAM_ID.test(id) || PROPOSAL_ID.test(id), "must be a dream's id or a proposal's"),
});

export interface Proposal {
  proposal_id: string;
  /** `stale` retires, for whatever reason. */
  op: "merge" | "stale" | "new" | "verify";
  /** The files of the memories that it would change. */
  paths: string[];
  /** For a merge, the one that stays. */
  into: string | null;
  content_preview: string;
  rationale: string;
  input_session_ids: string[];
  /** The rows that hold the revisions it rests on. */
  input_audit_seqs: number[];
  precondition_body_hashes: Record<string, string>;
}

export interface DreamMetrics {
  snapshot_head: number;
  memories: number;
  /** The ids of each detector's proposals. */
  detectors: Record<string, string[]>;
  failed: { detector: string; error: string }[];
  notes: string[];
}

/** A dream's `diff.json`. */
export interface Diff {
  dream_id: string;
  scope: string;
  since: string;
  input_sessions: string[];
  metrics: DreamMetrics;
  proposals: Proposal[];
}
