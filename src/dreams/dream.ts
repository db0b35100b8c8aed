// Runs a dream: each detector looks over the active memories, and their proposals are saved for the owner to apply.
import type { Json } from "../ledger/canonical.ts";
import { isoTime } from "../model/dates.ts";
import { systemCode, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Diff, DreamInput, DreamMetrics, Proposal } from "../model/schemas/dream.ts";
import { plural, shorten } from "../model/text.ts";
import { nodeCrypto, sha256Hex } from "../platform/hash.ts";
import type { DreamEntry, Plan, StoreEngine } from "../store/index.ts";
import type { Detector, Draft, Sources } from "./detector.ts";
import { repeatsCanon } from "./detectors/canon.ts";
import { cited } from "./detectors/cited.ts";
import { contradicted } from "./detectors/contradicted.ts";
import { duplicates } from "./detectors/duplicates.ts";
import { unusedEpisodes } from "./detectors/episodes.ts";
import { recurring } from "./detectors/recurring.ts";
import { stale } from "./detectors/stale.ts";
import { freeDiffPath, readDiff, renderDiff, writeDiff } from "./diff-file.ts";
import { unmetPrecondition } from "./preconditions.ts";
import { hasGuard } from "./same-subject.ts";
import { Snapshot } from "./snapshot.ts";

/** A memory is in one proposal at most, so what retires comes before what keeps. */
const DETECTORS: Detector[] = [stale, contradicted, repeatsCanon, recurring, duplicates, cited, unusedEpisodes];

const DEFAULTS: Record<keyof DreamInput, number> = { stale_days: 7, episode_days: 60 };
const PREVIEW_CHARS = 2000;
const WHOLE_STORE = { scope: "memories", since: isoTime(0) };

export interface Dreamt extends Diff {
  /** Relative to the store's root. Null after a dry run. */
  diff_path: string | null;
}

/** Equal where one detector proposes the same for the same memories. It leaves out their hashes, which undo changes. */
const proposalKeyOf = (detector: string, { precondition_body_hashes, content_preview }: Proposal): string =>
  JSON.stringify([detector, Object.keys(precondition_body_hashes).sort(), content_preview]);

/** A purge removes the file of a dream that quotes the memory, and one that was edited is not believed. */
function diffIfSound(root: string, entry: DreamEntry): Diff | undefined {
  try {
    return readDiff(root, entry);
  } catch (error) {
    if (["NOT_FOUND", "OUTSIDE_EDIT"].includes(systemCode(error))) return undefined;
    throw error;
  }
}

function declinedIn({ storePaths, catalog }: StoreEngine, entry: DreamEntry): string[] {
  const diff = diffIfSound(storePaths.root, entry);
  if (!diff) return [];
  const states = catalog.dreams.appliedProposals(entry.dream_id);
  const undone = diff.proposals.filter(({ proposal_id }) => states.get(proposal_id) === "undone");
  return Object.entries(diff.metrics.detectors).flatMap(([detector, ids]) => {
    const own = new Set(ids);
    return undone
      .filter(({ proposal_id }) => own.has(proposal_id))
      .map((proposal) => proposalKeyOf(detector, proposal));
  });
}

/** The keys of the proposals that the owner has undone. For use inside a read. */
function declinedProposals(engine: StoreEngine): Set<string> {
  return new Set(engine.catalog.dreams.withUndoneProposals().flatMap((entry) => declinedIn(engine, entry)));
}

const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

const spell = (digits: Iterable<number>): string => Array.from(digits, (digit) => CROCKFORD[digit % 32]).join("");
const random = (length: number): string => spell(nodeCrypto().randomBytes(length));

/** A ULID. */
function newDreamId(ms: number): string {
  const time = Array.from(ms.toString(32).padStart(10, "0"), (digit) => Number.parseInt(digit, 32));
  return spell(time) + random(16);
}

function proposalOf({ op, subjects, supporting = [], sessions, rationale }: Draft): Proposal {
  const all = [...subjects, ...supporting];
  return {
    proposal_id: `P${random(8)}`,
    op,
    paths: subjects.map(({ path }) => path),
    into: op === "merge" ? (subjects[0]?.path ?? null) : null,
    content_preview: shorten(subjects[0]?.memory.body ?? "", PREVIEW_CHARS),
    rationale,
    input_session_ids: sessions ?? [...new Set(all.flatMap(({ session }) => session ?? []))],
    input_audit_seqs: all.map(({ seq }) => seq),
    precondition_body_hashes: Object.fromEntries(all.map(({ path, hash }) => [path, hash])),
  };
}

type Detected = Pick<DreamMetrics, "failed" | "notes"> & { found: Map<string, Proposal[]> };

async function detect(
  sources: Sources,
  snapshot: Snapshot,
  options: Record<keyof DreamInput, number>,
): Promise<Detected> {
  const detected: Detected = { found: new Map(), failed: [], notes: [] };
  const note = (text: string): void => void detected.notes.push(text);
  const declined = await sources.engine.read(() => declinedProposals(sources.engine));
  let leftOut = 0;
  let unclaimed = snapshot.items;
  for (const { name, find } of DETECTORS) {
    // An empty read refreshes the witness. With an old one, a file edited outside Kedge would pass for one in
    // mid-write.
    await sources.engine.read(() => {});
    const proposals: Proposal[] = [];
    try {
      for await (const draft of find({ ...sources, snapshot, options, unclaimed, note })) {
        if (draft.op !== "verify" && draft.subjects.some(({ memory }) => hasGuard(memory))) continue;
        const proposal = proposalOf(draft);
        if (declined.has(proposalKeyOf(name, proposal))) leftOut++;
        else proposals.push(proposal);
        if (proposals.length < LIMITS.proposals) continue;
        note(`The ${name} detector stopped at its limit. Dream again after applying.`);
        break;
      }
    } catch (error) {
      // The message goes on the ledger for good.
      const cause = shorten(sources.engine.redact(toKedgeError(error).message).text, LIMITS.reasonChars);
      detected.failed.push({ detector: name, error: cause });
      continue;
    }
    detected.found.set(name, proposals);
    const claimed = new Set(proposals.flatMap(({ paths }) => paths));
    unclaimed = unclaimed.filter(({ path }) => !claimed.has(path));
  }
  if (leftOut > 0) note(`Left out ${plural(leftOut, "proposal")} that you undid before.`);
  return detected;
}

/** Leaves out the proposals whose memories changed during the dream: they cannot apply, and may quote purged text. */
function diffOf(engine: StoreEngine, dream_id: string, snapshot: Snapshot, { found, ...rest }: Detected): Diff {
  const holds = (proposal: Proposal): boolean => unmetPrecondition(engine, proposal, "ledger") === undefined;
  const kept = [...found].map(([name, proposals]) => [name, proposals.filter(holds)] as const);
  const proposals = kept.flatMap(([, some]) => some);
  const detectors = Object.fromEntries(kept.map(([name, some]) => [name, some.map(({ proposal_id }) => proposal_id)]));
  return {
    dream_id,
    ...WHOLE_STORE,
    input_sessions: [...new Set(proposals.flatMap(({ input_session_ids }) => input_session_ids))],
    metrics: { snapshot_head: snapshot.head, memories: snapshot.items.length, detectors, ...rest },
    proposals,
  };
}

/** Looks over a snapshot of the store and proposes. It holds the lock only to write its first row and its last. */
export async function dream(sources: Sources, actor: string, input: DreamInput, dryRun: boolean): Promise<Dreamt> {
  const { engine } = sources;
  const startMs = Date.now();
  const dream_id = newDreamId(startMs);
  const record = (plan: Plan, op: string, extra: Record<string, Json>): number =>
    plan.record({ actor, op, path: "", content_sha256: "", extra: { dream_id, ...extra } });

  const snapshot = await engine.read(() => new Snapshot(engine));
  const start = { detectors: DETECTORS.map(({ name }) => name), invoker: "rules", started_at: isoTime(startMs) };
  await engine.write(
    (plan) => {
      plan.access.enforce(actor, freeDiffPath(engine.storePaths.root, startMs), "put");
      record(plan, "dream.start", { ...WHOLE_STORE, ...start, snapshot_head: snapshot.head, dry_run: false });
    },
    { dryRun },
  );

  const { stale_days = DEFAULTS.stale_days, episode_days = DEFAULTS.episode_days } = input;
  const detected = await detect(sources, snapshot, { stale_days, episode_days });
  return engine.write(
    (plan) => {
      const diff = diffOf(engine, dream_id, snapshot, detected);
      const diff_path = freeDiffPath(engine.storePaths.root, startMs);
      const text = renderDiff(diff);
      plan.beforeRows.push(() => writeDiff(engine.storePaths.root, diff_path, text));
      for (const failure of detected.failed) record(plan, "dream.detector_failed", failure);
      record(plan, "dream.complete", {
        proposals_count: diff.proposals.length,
        applied_count: 0,
        duration_ms: Date.now() - startMs,
        quality_metrics: Object.fromEntries(
          Object.entries(diff.metrics.detectors).map(([name, ids]) => [name, ids.length]),
        ),
        diff_path,
        diff_sha256: sha256Hex(text),
        dry_run: false,
      });
      return { ...diff, diff_path: dryRun ? null : diff_path };
    },
    { dryRun },
  );
}
