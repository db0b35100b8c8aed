import * as z from "zod";
import { brainFields, hash } from "./memory.ts";

/** The payload of a ledger frame. */
export const rowSchema = z.strictObject({
  ...brainFields,
  op: z.string(),
  path: z.string(),
  content_sha256: z.union([hash, z.literal("")]),
  extra: z.looseObject({}),
  prev_chain: hash,
  chain: hash,
});

/** Open to any other key, as other tools add their own. */
export const manifestSchema = z.looseObject({
  crypto_mode: z.enum(["chained", "sth_only"]).optional(),
  /** Only in a store that Kedge made. */
  kedge: z.looseObject({ format: z.int().min(1) }).optional(),
});
