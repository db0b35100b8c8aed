import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { ROLES, TRANSCRIPT_CLASSES, TRANSCRIPT_ID } from "../vocabulary.ts";
import { forgetSchema } from "./memory.ts";

const id = z.string().regex(TRANSCRIPT_ID, 'must be up to 128 letters, digits, "_", "-" and ".", such as deploy-42');
const days = z.int().min(0).max(LIMITS.retentionDays);
const turnNumber = z.int().min(0).optional();

export const transcriptStartSchema = z.strictObject({
  /** The default is a new one. */
  id: id.optional(),
  classification: z.enum(TRANSCRIPT_CLASSES).optional(),
  retention_days: days.optional(),
});
export type TranscriptStartInput = z.infer<typeof transcriptStartSchema>;

export const turnSchema = z.strictObject({
  /** The default, here and for an end, is the active transcript. */
  id: id.optional(),
  role: z.enum(ROLES),
  content: z
    .string()
    .min(1)
    .refine((value) => Buffer.byteLength(value) <= LIMITS.turnBytes, {
      error: `is over the limit of ${LIMITS.turnBytes / 1024} KiB`,
      params: { tooLarge: true },
    }),
});
export type TurnInput = z.infer<typeof turnSchema>;

export const transcriptEndSchema = forgetSchema.pick({ reason: true }).extend({ id: id.optional() });
export type TranscriptEndInput = z.infer<typeof transcriptEndSchema>;

/** `from` and `to` are the first and the last turn. */
export const transcriptReadSchema = z.strictObject({ id, from: turnNumber, to: turnNumber });
export type TranscriptReadInput = z.infer<typeof transcriptReadSchema>;

/** A given `retention_days` overrides each transcript's own. */
export const retentionSchema = transcriptStartSchema.pick({ retention_days: true });
export type RetentionInput = z.infer<typeof retentionSchema>;
