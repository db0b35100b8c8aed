import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { readObject } from "../platform/json-object.ts";
import { removeFile } from "../platform/os/held-files.ts";
import { replaceFile } from "./disk.ts";

const Receipt = z.object({
  client: z.string(),
  role: z.string(),
  createdFile: z.boolean(),
  createdFolders: z.array(z.string()),
  /** The entries were there before this home's first `init`, so another home may be using them. */
  isShared: z.boolean().optional(),
  footprint: z.object({ created: z.array(z.string()), blanks: z.record(z.string(), z.string().regex(/^\s*$/)) }),
});

/** What uninstalling must know to leave one settings file as it was. It holds none of the file's content. */
export type Receipt = z.infer<typeof Receipt>;

/** By the path of the settings file. */
type Receipts = Record<string, Receipt>;

export const receiptsFile = (kedgeHome: string) => join(kedgeHome, "setup.json");

/** Damaged receipts count as lost: Kedge's entries can be recognised without them. */
export function readReceipts(kedgeHome: string): Receipts {
  return z.record(z.string(), Receipt).safeParse(readObject(receiptsFile(kedgeHome))).data ?? {};
}

export function addReceipts(kedgeHome: string, receipts: Receipts): void {
  const before = readReceipts(kedgeHome);
  const after = { ...before, ...receipts };
  // A sync that is not needed gives a running client more time to change its file under the edit.
  if (!isDeepStrictEqual(before, after)) replaceFile(receiptsFile(kedgeHome), `${JSON.stringify(after, null, 2)}\n`);
}

export function discardReceipts(kedgeHome: string): void {
  removeFile(receiptsFile(kedgeHome));
}
