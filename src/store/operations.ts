import { KedgeError } from "../model/errors.ts";
import type { Operation } from "../model/schemas.ts";
import { OWNER } from "../model/vocabulary.ts";
import type { Plan } from "./plan.ts";
import { Scrubber } from "./scrub.ts";
import type { Storage } from "./storage.ts";

export interface Applied {
  seq: number;
  path: string;
  /** The file's hash after the operation, for a later put-if. */
  hash: string;
  redacted: string[];
}

function add(plan: Plan, operation: Operation, scrub: Scrubber): number {
  const path = scrub.refuseSecret("path", operation.path);
  if (operation.op === "move") return plan.move(OWNER, path, scrub.refuseSecret("to", operation.to));
  if (operation.op === "tombstone") return plan.tombstone(OWNER, path, scrub.line(operation.reason ?? ""));
  if (operation.op === "put_if") plan.expect(OWNER, path, operation.expected);
  const id = plan.file(path)?.id;
  if (id) throw new KedgeError("CONFLICT", `${path} holds the memory ${id}.`, "Change a memory with `edit`.");
  return plan.put(OWNER, path, Buffer.from(scrub.text(operation.content)), { kind: "unknown" });
}

/** Plans a primitive change to a file. What `put` writes is a plain file on the ledger, never a memory. */
export function planOperation(storage: Storage, plan: Plan, operation: Operation): Applied {
  const scrub = new Scrubber(storage);
  const seq = add(plan, operation, scrub);
  const path = operation.op === "move" ? operation.to : operation.path;
  return { seq, path, hash: plan.file(path)?.hash ?? "", redacted: scrub.kinds };
}
