import { KedgeError, systemCode, toKedgeError } from "../model/errors.ts";
import type { Anchor } from "../model/schemas.ts";
import { UNATTENDED_TAG } from "../model/vocabulary.ts";
import { noteLeftOff } from "../recall/left-off.ts";
import { noteRecurrence } from "../recall/recurrences.ts";
import { queueNotice } from "../recall/rules/notices.ts";
import { MemoryPlan } from "../store/memory-plan.ts";
import type { Plan } from "../store/plan.ts";
import type { Storage } from "../store/storage.ts";
import { type Anchorers, anchorFinding } from "./anchor-finding.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { dequeue, peek } from "./pending.ts";
import { type Kept, planFinding } from "./plan-finding.ts";
import type { Capture } from "./read-session.ts";
import { count } from "./tally.ts";

const BATCH = 100;

interface Anchored {
  finding: Finding;
  anchors: Anchor[];
}

/** What came of a finding. With neither field, the store already held it or had retired it. */
interface Planned {
  finding: Finding;
  kept?: Kept | undefined;
  refusal?: KedgeError;
}

/** Rules are the user's own words, and stay active whatever the session has read. */
function needsReview({ settings }: Storage, { type, isExposed = false }: Finding): boolean {
  return type === "note" || (type !== "rule" && settings.review === "all") || (type === "fix" && isExposed);
}

/** Isolated agents cannot see each other's memories, so each needs its own of a fix or a note that both found. */
function keyed({ settings }: Storage, finding: Finding): Finding {
  const isCommon = finding.type === "fix" || finding.type === "note";
  return isCommon && settings.isolate_agents ? { ...finding, key: sourceKey(finding.key, finding.agent) } : finding;
}

/** A finding that the store refuses is given back as its error, so that it cannot hold up the rest. */
function planFindings(storage: Storage, plan: Plan, batch: Anchored[]): Planned[] {
  const base = new MemoryPlan(storage, plan, { origin: "captured" });
  return batch.map(({ finding, anchors }) => {
    const session = storage.redact(finding.session).text;
    const memories = base.as({
      origin: "captured",
      agent: finding.agent,
      session,
      needsReview: needsReview(storage, finding),
    });
    try {
      return { finding, kept: plan.attempt(() => planFinding(memories, keyed(storage, finding), anchors)) };
    } catch (error) {
      if (systemCode(error) === "PURGED") return { finding };
      if (error instanceof KedgeError && error.exitCode === 2 && error.code !== "INVALID_SETTINGS")
        return { finding, refusal: error };
      throw error;
    }
  });
}

/** Code that cannot be read, as in a work tree that has been removed, must not hold up the queue. */
async function anchorsOrNone(storage: Storage, finding: Finding, anchorers: Anchorers): Promise<Anchor[]> {
  try {
    return await anchorFinding(storage, finding, anchorers);
  } catch (error) {
    storage.log.error(`A captured ${finding.type} could not be anchored. ${toKedgeError(error).message}`);
    return [];
  }
}

/** The oldest findings that can be anchored by the deadline, and always one. */
async function nextBatch({ storage, state }: Capture, deadline: number): Promise<Anchored[]> {
  const batch: Anchored[] = [];
  const anchorers: Anchorers = new Map();
  for (const finding of peek(state, BATCH)) {
    batch.push({ finding, anchors: await anchorsOrNone(storage, finding, anchorers) });
    if (Date.now() >= deadline) break;
  }
  return batch;
}

function settle({ storage, state }: Capture, { finding, kept, refusal }: Planned): void {
  if (refusal) storage.log.error(`A captured ${finding.type} was refused. ${refusal.message}`);
  for (const [news, id] of kept?.news ?? []) queueNotice(state, news, id);
  if (kept && finding.type === "episode" && !finding.tags.includes(UNATTENDED_TAG))
    noteLeftOff(state, finding, kept.id);
  if (kept?.isNew === false && (finding.type === "rule" || finding.type === "fix")) {
    const at_ms = finding.at ? Date.parse(finding.at) : Date.now();
    noteRecurrence(state, { memory_id: kept.id, session: storage.redact(finding.session).text, at_ms });
  }
  count(state, finding.agent, { kept: kept?.isNew ? 1 : 0, failed: refusal ? 1 : 0 });
  dequeue(state, finding);
}

/** Moves waiting findings into the store, until the deadline. Returns how many were new, and how many were not. */
export async function flush(capture: Capture, deadline: number): Promise<{ kept: number; skipped: number }> {
  const { storage, state } = capture;
  const total = { kept: 0, skipped: 0 };
  do {
    const batch = await nextBatch(capture, deadline);
    if (batch.length === 0) break;
    const results = await storage.write((plan) => planFindings(storage, plan, batch));
    state.transaction(() => {
      for (const result of results) settle(capture, result);
    });
    for (const { kept } of results) total[kept?.isNew ? "kept" : "skipped"]++;
  } while (Date.now() < deadline);
  return total;
}

/** How many of these findings would be new. It writes nothing. */
export async function rehearseFlush(storage: Storage, findings: Finding[]): Promise<number> {
  if (findings.length === 0) return 0;
  const batch = findings.map((finding) => ({ finding, anchors: [] }));
  const results = await storage.write((plan) => planFindings(storage, plan, batch), { dryRun: true });
  return results.filter(({ kept }) => kept?.isNew).length;
}
