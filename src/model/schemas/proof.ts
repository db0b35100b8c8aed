import * as z from "zod";

const rowNumber = z.int().min(1);
const hex32 = z
  .string()
  .toLowerCase()
  .regex(/^[0-9a-f]{64}$/, "must be 64 hex digits");

export const publicKeySchema = z.object({ key: hex32.optional() });

export const consolidateSchema = z.strictObject({ compact: z.boolean().optional(), dryRun: z.boolean().optional() });
export type ConsolidateOptions = z.input<typeof consolidateSchema>;

export const proveSchema = z.strictObject({
  /** The row to prove included. */
  seq: rowNumber.optional(),
  /** The earlier number of rows to prove consistency with. */
  from: rowNumber.optional(),
  /** Prove against the tree of the first so many rows, such as a signed head's. The default is all. */
  size: rowNumber.optional(),
});
export type ProveInput = z.input<typeof proveSchema>;

const tree = { tree_size: rowNumber, root_hash: hex32, hashes: z.array(hex32) };

export const proofSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("inclusion"), seq: rowNumber, payload: z.string(), ...tree }),
  z.object({ kind: z.literal("consistency"), old_size: rowNumber, old_root_hash: hex32, ...tree }),
]);
export type Proof = z.output<typeof proofSchema>;

export const trustedRootsSchema = z.strictObject({ root: hex32, oldRoot: hex32.optional() });
export type TrustedRoots = z.input<typeof trustedRootsSchema>;
