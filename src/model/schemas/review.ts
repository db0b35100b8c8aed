import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { ADOPTABLE_FIELDS, CHANGE_ID } from "../vocabulary.ts";
import { changeOptionsSchema, hash, memoryId } from "./memory.ts";

export const RESTORABLE_REASONS = ["edited", "deleted", "replaced", "linked", "foreign"] as const;

const change_id = z.string().regex(CHANGE_ID, "must be a change's id, such as chg-5f0c2a91be47d3a8");

export const changeIdSchema = z.strictObject({ change_id });

export const scanSchema = z.strictObject({
  /** Only these memories, or these changes that a scan has found. Without it, every file. */
  ids: z
    .array(z.union([memoryId, change_id], "must be the id of a memory or of a change"))
    .min(1)
    .max(LIMITS.scanFiles)
    .optional(),
  /** Move what has changed into quarantine. */
  capture: z.boolean().optional(),
  /** The `next` of the page before. */
  cursor: z.base64url().optional(),
  /** How many files a page looks at. */
  limit: z.int().min(1).max(LIMITS.scanFiles).optional(),
});
export type ScanInput = z.infer<typeof scanSchema>;

export const restoreSchema = scanSchema
  .pick({ ids: true })
  .extend({
    all: z.literal(true).optional(),
    /** Only the changes that were found for this reason. A new file has nothing to go back to. */
    reason: z.enum(RESTORABLE_REASONS).optional(),
  })
  .refine(
    ({ ids, all, reason }) => (ids ? !all : all || reason),
    "must name what to restore: either ids, or --all, or a --reason",
  );
export type RestoreInput = z.infer<typeof restoreSchema>;

export const changeListSchema = z.strictObject({
  /** Also the changes that have been resolved. */
  all: z.boolean().optional(),
  /** Only this memory's. */
  id: memoryId.optional(),
  /** The `next` of the page before. */
  cursor: z.int().min(0).optional(),
  limit: z.int().min(1).max(LIMITS.pageMemories).optional(),
});
export type ChangeListInput = z.infer<typeof changeListSchema>;

/** How to resolve a change. It only names what to take, so a caller cannot pass in text of its own. */
export const choiceSchema = z.strictObject({
  adopt: z.array(z.enum(ADOPTABLE_FIELDS)).min(1).max(ADOPTABLE_FIELDS.length).optional(),
  /** A `revision` from the preview. */
  restore: hash.optional(),
  /** Erase a file that was never a memory. */
  discard: z.literal(true).optional(),
});
export type Choice = z.infer<typeof choiceSchema>;

export const resolveSchema = choiceSchema
  .extend({
    change_id,
    digest: hash,
    /** Repeating it gives the first answer again. The default is made from the rest of the request. */
    operation_id: z.string().min(1).max(LIMITS.keyChars).optional(),
  })
  .refine(
    ({ adopt, restore, discard }) => [adopt, restore, discard].filter(Boolean).length === 1,
    "must have exactly one of adopt, restore and discard",
  );
export type ResolveInput = z.infer<typeof resolveSchema>;

export const reviewOptionsSchema = changeOptionsSchema.extend({ authorize: z.function().optional() });

export const watchTimesSchema = z.strictObject({
  settleMs: z.int().min(1).optional(),
  pollMs: z.int().min(1).optional(),
});
