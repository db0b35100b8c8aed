import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { FRESHNESSES, ORIGINS, STATUSES } from "../vocabulary.ts";
import { listSchema, recallSchema } from "./memory.ts";

const pageSize = z.int().min(1).max(LIMITS.pageMemories).optional();

export const browseSchema = listSchema
  .pick({
    kind: true,
    agent: true,
    tag: true,
    file: true,
    personal: true,
    pinned: true,
    author: true,
    since: true,
    until: true,
  })
  .extend({
    /** Best match first, and its last word may be half typed. Without it, newest first. */
    query: recallSchema.shape.query.optional(),
    /** The default is `active`. */
    status: z.enum([...STATUSES, "all"]).optional(),
    origin: z.enum(ORIGINS).optional(),
    freshness: z.enum(FRESHNESSES).optional(),
    /** Only what is, or was, served as the user's instruction. */
    rule: z.literal(true).optional(),
    has_guard: z.literal(true).optional(),
    /** Only the memories that come from files on the integration branch, or only the others. */
    published: z.boolean().optional(),
    /** Only the rules on which a guard waits for the owner. */
    has_proposed_guard: z.literal(true).optional(),
    /** The `next` of the page before. */
    cursor: z.int().min(0).optional(),
    limit: pageSize,
  });
export type BrowseInput = z.infer<typeof browseSchema>;

export const activitySchema = z.strictObject({
  days: z.int().min(1).max(366).optional(),
  /** How far ahead of UTC the reader's days are. */
  utc_offset_minutes: z.int().min(-840).max(840).optional(),
});
export type ActivityInput = z.infer<typeof activitySchema>;

export const sessionReportSchema = z.strictObject({ limit: pageSize, cursor: z.int().min(0).optional() });
export type SessionReportInput = z.infer<typeof sessionReportSchema>;
