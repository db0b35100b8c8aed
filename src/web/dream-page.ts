import type { DreamReport, ProposalState } from "../api/dreams.ts";
import type { Store } from "../api/store.ts";
import { idOfPath } from "../dreams/preconditions.ts";
import { systemCode } from "../model/errors.ts";
import type { Proposal } from "../model/schemas/dream.ts";
import type { Memory } from "../model/schemas/memory.ts";

const PROPOSALS = 50;
const MEMORIES = 5;

export interface ShownProposal extends Pick<Proposal, "proposal_id" | "op" | "rationale"> {
  detector: string;
  state: ProposalState;
  /** The first few that it rests on, as the dream saw them. One that `stays` is still served afterwards. */
  memories: { memory: Memory; stays: boolean }[];
  more: number;
}

export interface DreamPage {
  dream_id: string;
  /** The dreams that can be opened, newest first: the latest, this one, and each that has something to undo. */
  dreams: Awaited<ReturnType<Store["dreams"]["list"]>>;
  notes: string[];
  failed: DreamReport["metrics"]["failed"];
  total: number;
  proposals: ShownProposal[];
}

async function memoriesOf(store: Store, { op, paths, into, precondition_body_hashes }: Proposal) {
  const assumed = Object.entries(precondition_body_hashes);
  const memories: ShownProposal["memories"] = [];
  for (const [path, hash] of assumed.slice(0, MEMORIES)) {
    const memory = (await store.history(idOfPath(path))).find((change) => change.hash === hash)?.memory;
    if (memory) memories.push({ memory, stays: op === "verify" || path === into || !paths.includes(path) });
  }
  return { memories, more: assumed.length - memories.length };
}

/** The dream is null if there has been no such dream, or a purge has removed it. */
export async function dreamPage(
  store: Store,
  id: string | undefined,
  offset: number,
): Promise<{ dream: DreamPage | null; next: number | null }> {
  const report = await store.dreams
    .show({ dream_id: id })
    .catch((error) => (systemCode(error) === "NOT_FOUND" ? null : Promise.reject(error)));
  if (!report) return { dream: null, next: null };
  const { dream_id, states, metrics } = report;
  const proposals: ShownProposal[] = [];
  for (const proposal of report.proposals.slice(offset, offset + PROPOSALS)) {
    const { proposal_id, op, rationale } = proposal;
    const [detector = ""] = Object.entries(metrics.detectors).find(([, ids]) => ids.includes(proposal_id)) ?? [];
    proposals.push({
      proposal_id,
      op,
      rationale,
      detector,
      state: states[proposal_id] ?? "open",
      ...(await memoriesOf(store, proposal)),
    });
  }
  const total = report.proposals.length;
  const next = offset + PROPOSALS < total ? offset + PROPOSALS : null;
  const { notes, failed } = metrics;
  const dreams = (await store.dreams.list()).filter(
    (other, index) => index === 0 || other.applied > 0 || other.dream_id === dream_id,
  );
  return { dream: { dream_id, dreams, notes, failed, total, proposals }, next };
}
