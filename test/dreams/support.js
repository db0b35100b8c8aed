import { openIn } from "../api/support.js";
import { createSandbox } from "../support/sandbox.js";

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

/** A project whose store holds these memories, each a body or a request. */
export async function projectWith(memories, files) {
  const box = createSandbox({ files });
  const store = await openIn(box);
  const saved = await store.rememberAll(memories.map((memory) => (memory.body ? memory : { body: memory })));
  return { box, store, ids: saved.map(({ id }) => id) };
}

const idOf = (path) => /mem-\w+/.exec(path)[0];

/** Each proposal as `[detector, op, ...ids]`. */
export function outline({ proposals, metrics }) {
  const detectorOf = (id) => Object.keys(metrics.detectors).find((name) => metrics.detectors[name].includes(id));
  return proposals.map(({ proposal_id, op, paths }) => [detectorOf(proposal_id), op, ...paths.map(idOf)]);
}

export const TWINS = ["The audit table is append-only.", "Note: the audit table is append only."];
export const RIVALS = ["The exporter listens on port 9102.", "The exporter listens on port 9103."];
