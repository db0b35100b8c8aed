import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readIfPresent } from "../ledger/durable.ts";
import { replaceFile } from "./disk.ts";

const Receipt = z.object({
  client: z.string(),
  role: z.string(),
  createdFile: z.boolean(),
  createdFolders: z.array(z.string()),
  footprint: z.object({ created: z.array(z.string()), blanks: z.record(z.string(), z.string().regex(/^\s*$/)) }),
});

/** What uninstalling must know to leave one settings file as it was. It holds none of the file's content. */
export type Receipt = z.infer<typeof Receipt>;

/** By the path of the settings file. */
export type Receipts = Record<string, Receipt>;

export const receiptsFile = (kedgeHome: string) => join(kedgeHome, "setup.json");

/** Damaged receipts count as lost: Kedge's entries can be recognised without them. */
export function readReceipts(kedgeHome: string): Receipts {
  const text = readIfPresent(receiptsFile(kedgeHome))?.toString() ?? "{}";
  try {
    return z.record(z.string(), Receipt).parse(JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof z.ZodError) return {};
    throw error;
  }
}

export function addReceipts(kedgeHome: string, receipts: Receipts): void {
  replaceFile(receiptsFile(kedgeHome), `${JSON.stringify({ ...readReceipts(kedgeHome), ...receipts }, null, 2)}\n`);
}

export function discardReceipts(kedgeHome: string): void {
  rmSync(receiptsFile(kedgeHome), { force: true });
}
