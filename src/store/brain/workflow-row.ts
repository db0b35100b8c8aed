import { canonicalJson, type Json } from "../../ledger/canonical.ts";
import type { RowDraft } from "../../ledger/row.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Redactor } from "../../model/redaction/redact.ts";

/** No row of these kinds has a content hash, so none can make a file pass as recorded. */
export const WORKFLOW_KINDS = [
  "workflow_phase_complete",
  "workflow_complete",
  "task_routed_back",
  "artefact_write",
  "status_overridden",
] as const;

const OVERRIDE_FIELDS = ["actor", "task_id", "prior_status", "new_status", "reason"];
const TASK_NAME = /^\w[\w.-]*$/;

type Payload = RowDraft["extra"];

const invalid = (message: string, remedy: string): KedgeError => new KedgeError("INVALID_INPUT", message, remedy);

function checkOverride(payload: Payload): void {
  const isGiven = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
  const missing = OVERRIDE_FIELDS.filter((field) => !isGiven(payload[field]));
  if (missing.length === 0) return;
  const remedy = `Give each of these as text that is not blank: ${OVERRIDE_FIELDS.join(", ")}.`;
  throw invalid(`The payload of status_overridden lacks ${missing.join(", ")}.`, remedy);
}

function pathOf({ task_id, task = "run" }: Payload): string {
  const name = task_id ?? task;
  if (typeof name === "string" && TASK_NAME.test(name)) return `meta/workflow/${name}.json`;
  const remedy = 'Give it as text made of letters, digits, "_", "." and "-", not starting with "." or "-".';
  throw invalid("The payload's task_id or task cannot be part of a path.", remedy);
}

function* textsIn(value: Json): Generator<string> {
  if (typeof value === "string") yield value;
  else if (typeof value === "object" && value !== null) {
    for (const [key, item] of Object.entries(value)) {
      if (!Array.isArray(value)) yield key;
      yield* textsIn(item);
    }
  }
}

function refuseSecrets(actor: string, payload: Payload, redact: Redactor): void {
  // The JSON is checked because a field's name can show that its value is a secret. Each text is also checked alone,
  // because a JSON escape can hide where a secret starts.
  for (const text of new Set([canonicalJson(payload), actor, ...textsIn(payload)])) {
    const { kinds } = redact(text);
    if (kinds.length === 0) continue;
    const message = `The ${text === actor ? "actor" : "payload"} holds a secret (${kinds.join(", ")}), and a row can never be erased.`;
    throw invalid(message, "Leave the secret out, or say where it is kept.");
  }
}

/** The row that records one step of a workflow. No refusal quotes the input, which may be a secret. */
export function workflowRow(kind: string, payload: unknown, actor: string, redact: Redactor): RowDraft {
  if (!WORKFLOW_KINDS.some((known) => known === kind)) {
    throw invalid("That kind of row cannot be appended.", `The kinds are: ${WORKFLOW_KINDS.join(", ")}.`);
  }
  if (typeof payload !== "object" || payload === null || Array.isArray(payload)) {
    throw invalid("The payload is not a JSON object.", 'Give one such as {"task_id": "TASK-1"}.');
  }
  const extra = payload as Payload;
  if (kind === "status_overridden") checkOverride(extra);
  const path = pathOf(extra);
  refuseSecrets(actor, extra, redact);
  return { actor, op: kind, path, content_sha256: "", extra };
}
