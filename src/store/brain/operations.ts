import { KedgeError } from "../../model/errors.ts";
import type { Operation } from "../../model/schemas/memory.ts";
import { OWNER } from "../../model/vocabulary.ts";
import type { StoreEngine } from "../engine.ts";
import { Scrubber } from "../memories/scrub.ts";
import type { Plan } from "../write/plan.ts";
import { describedBy, isSidecar, parseSidecar, sidecarOf } from "./sidecar.ts";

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

function planOperation(engine: StoreEngine, plan: Plan, operation: Operation): Applied {
  const scrub = new Scrubber(engine);
  const seq = add(plan, operation, scrub);
  const path = operation.op === "move" ? operation.to : operation.path;
  return { seq, path, hash: plan.file(path)?.hash ?? "", redacted: scrub.kinds };
}

function sidecarFault(plan: Plan, path: string, bytes: Buffer | undefined): string | undefined {
  const body = plan.file(describedBy(path));
  if (!body?.live) return "The file that it describes would be missing.";
  if (body.id) return "A memory has its metadata in its front matter.";
  return bytes ? parseSidecar(bytes, body.hash).fault : "Its text is lost.";
}

/** A file and its sidecar cannot change in one operation, so they need agree only at the end of a batch. */
function checkSidecars(engine: StoreEngine, plan: Plan, operations: Operation[]): void {
  const touched = operations.flatMap((operation) => [
    operation.path,
    ...(operation.op === "move" ? [operation.to] : []),
  ]);
  const planned = new Map(plan.steps.flatMap(({ row, content }) => (content ? [[row.content_sha256, content]] : [])));
  for (const path of new Set(touched.map((path) => (isSidecar(path) ? path : sidecarOf(path))))) {
    const file = plan.file(path);
    if (!file?.live || !isSidecar(path)) continue;
    const fault = sidecarFault(plan, path, planned.get(file.hash) ?? engine.contentOf(file.hash, path));
    const remedy = "Put, move or delete a file and its sidecar in one batch. The hash is that of the redacted text.";
    if (fault) throw new KedgeError("INVALID_INPUT", `${path} would not be a valid sidecar. ${fault}`, remedy);
  }
}

/** Plans primitive changes to files. What `put` writes is a plain file on the ledger, never a memory. */
export function planOperations(engine: StoreEngine, plan: Plan, operations: Operation[]): Applied[] {
  const applied = operations.map((operation) => planOperation(engine, plan, operation));
  checkSidecars(engine, plan, operations);
  return applied;
}
