// Moves queued findings into the store in batches: anchors each to the code, writes it, and counts the result.
import { KedgeError, systemCode } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { UNATTENDED_TAG } from "../../model/vocabulary.ts";
import { noteLeftOff } from "../../recall/episodes/left-off.ts";
import { queueNotice } from "../../recall/rules/notices.ts";
import { noteRecurrence } from "../../recall/usage/recurrences.ts";
import { MemoryPlan, type Plan, type StoreEngine } from "../../store/index.ts";
import { type Finding, sourceKey } from "../extract/finding.ts";
import type { Capture } from "../sessions/read-session.ts";
import { count } from "../sessions/tally.ts";
import { FindingAnchorer } from "./anchor-finding.ts";
import { dequeue, nextQueued } from "./pending.ts";
import { type Kept, planFinding } from "./plan-finding.ts";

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
function needsReview({ settings }: StoreEngine, { type, isExposed = false }: Finding): boolean {
  return (
    type === "note" ||
    (type !== "rule" && settings.review === "all") ||
    ((type === "fix" || type === "decision") && isExposed)
  );
}

/** Isolated agents cannot see each other's memories, so each needs its own of a fix or a note that both found. */
function keyed({ settings }: StoreEngine, finding: Finding): Finding {
  const isCommon = finding.type === "fix" || finding.type === "note";
  return isCommon && settings.isolate_agents ? { ...finding, key: sourceKey(finding.key, finding.agent) } : finding;
}

/** A finding that the store refuses is given back as its error, so that it cannot hold up the rest. */
function planFindings(engine: StoreEngine, plan: Plan, batch: Anchored[]): Planned[] {
  const base = new MemoryPlan(engine, plan, { origin: "captured" });
  return batch.map(({ finding, anchors }) => {
    const session = engine.redact(finding.session).text;
    const memories = base.as({
      origin: "captured",
      agent: finding.agent,
      session,
      needsReview: needsReview(engine, finding),
    });
    try {
      return { finding, kept: plan.attempt(() => planFinding(memories, keyed(engine, finding), anchors)) };
    } catch (error) {
      if (systemCode(error) === "PURGED") return { finding };
      if (error instanceof KedgeError && error.exitCode === 2 && error.code !== "INVALID_SETTINGS")
        return { finding, refusal: error };
      throw error;
    }
  });
}

/** The oldest findings that can be anchored by the deadline. One is always tried. */
async function nextBatch(capture: Capture, deadline: number, isPatient: boolean): Promise<Anchored[]> {
  const queued = nextQueued(capture.state, BATCH, isPatient);
  const batch: Anchored[] = [];
  const anchorer = new FindingAnchorer(capture, deadline, isPatient);
  for (const [at, { finding, tries }] of queued.entries()) {
    const isBeforeRewind = queued.slice(at).some((later) => later.finding.type === "rewind");
    const anchors = await anchorer.anchor({ finding, tries }, finding.type !== "rule" && !isBeforeRewind);
    if (anchors) batch.push({ finding, anchors });
    if (Date.now() >= deadline) break;
  }
  anchorer.close();
  return batch;
}

function settle({ engine, state }: Capture, { finding, kept, refusal }: Planned): void {
  if (refusal) engine.log.error(`A captured ${finding.type} was refused. ${refusal.message}`);
  for (const [news, id] of kept?.news ?? []) queueNotice(state, news, id);
  if (kept && finding.type === "episode" && !finding.tags.includes(UNATTENDED_TAG))
    noteLeftOff(state, finding, kept.id);
  if (kept?.isNew === false && (finding.type === "rule" || finding.type === "fix")) {
    const at_ms = finding.at ? Date.parse(finding.at) : Date.now();
    noteRecurrence(state, { memory_id: kept.id, session: engine.redact(finding.session).text, at_ms });
  }
  count(state, finding.agent, { kept: kept?.isNew ? 1 : 0, failed: refusal ? 1 : 0 });
  dequeue(state, finding);
}

/**
 * Moves waiting findings into the store, until the deadline. Returns how many were new, and how many were not. Only a
 * patient caller, which a hook is not, takes up those that were set aside.
 */
export async function saveFindings(
  capture: Capture,
  deadline: number,
  { isPatient = false } = {},
): Promise<{ kept: number; skipped: number }> {
  const { engine, state } = capture;
  const total = { kept: 0, skipped: 0 };
  do {
    const batch = await nextBatch(capture, deadline, isPatient);
    if (batch.length === 0) break;
    const results = await engine.write((plan) => planFindings(engine, plan, batch));
    state.transaction(() => {
      for (const result of results) settle(capture, result);
    });
    for (const { kept } of results) total[kept?.isNew ? "kept" : "skipped"]++;
  } while (Date.now() < deadline);
  return total;
}

/** How many of these findings would be new. It writes nothing. */
export async function rehearseSaving(engine: StoreEngine, findings: Finding[]): Promise<number> {
  if (findings.length === 0) return 0;
  const batch = findings.map((finding) => ({ finding, anchors: [] }));
  const results = await engine.write((plan) => planFindings(engine, plan, batch), { dryRun: true });
  return results.filter(({ kept }) => kept?.isNew).length;
}
