// Puts back the recorded bytes of many changed files in one write, whether or not they are in quarantine.
import { KedgeError } from "../model/errors.ts";
import type { RestoreInput } from "../model/schemas/review.ts";
import { CHANGE_ID } from "../model/vocabulary.ts";
import { type Plan, readStoreFile, type StoreEngine, type WriteMode } from "../store/index.ts";
import { type FileEntry, IRREGULAR, type ReviewEntry, redactFile } from "../store/maintenance.ts";
import { compareWithLedger, hashOf } from "./compare-with-ledger.ts";
import { describeChange, findChange, type OutsideChange } from "./outside-changes.ts";
import { readCaptured } from "./preview.ts";
import { planClosing, planPutBack } from "./resolve.ts";
import { recordedContent } from "./restorable.ts";
import { describeFinding, obstacleToMoving, scanPage } from "./scan.ts";

export interface RestoredFiles {
  restored: OutsideChange[];
  /** The changes that still wait, each with the reason and what to do instead. */
  left: (OutsideChange & { why: string })[];
}

const NEW_FILE = "It has no recorded text. Adopt it, or delete it.";
const NEW_IN_QUARANTINE = "It has no recorded text. Adopt or discard it: see `kedge review preview`.";
const LOST = "Its recorded text is lost. Once it is in quarantine, `kedge review preview` offers earlier revisions.";

/** Whatever else lies at the path is kept, as an undo keeps it. */
function planFile(engine: StoreEngine, plan: Plan, file: FileEntry, content: Buffer, pending?: ReviewEntry): void {
  const found = readStoreFile(engine.storePaths.root, file.path);
  if (found && hashOf(found) !== file.hash) {
    const clean = found === IRREGULAR ? undefined : redactFile(engine.redact, found);
    plan.assign(plan.displaced, file.path, clean?.kinds.length ? clean.text : undefined);
  }
  plan.released.add(file.path);
  planPutBack(plan, file, content, pending?.change_id);
  if (pending) planClosing(engine, plan, pending, { id: file.id, outcome: "restored" });
}

/** Plans each path's change that `isWanted`. One that is refused does not hold up the others. */
function planPaths(
  engine: StoreEngine,
  plan: Plan,
  paths: Iterable<string>,
  isWanted: (change: OutsideChange) => boolean,
): RestoredFiles {
  const result: RestoredFiles = { restored: [], left: [] };
  for (const path of new Set(paths)) {
    const file = engine.catalog.files.at(path);
    const finding = compareWithLedger(engine, path, file);
    const pending = file?.change_id ? findChange(engine, file.change_id) : undefined;
    const change = pending ? describeChange(engine, pending) : finding && describeFinding(engine, finding);
    if (!change || !isWanted(change)) continue;
    const attempt = (): string | undefined => {
      if (!file || !change.expected_hash) return NEW_FILE;
      const content = recordedContent(engine, file);
      const obstacle = finding && obstacleToMoving(engine, finding);
      if (!content || obstacle) return obstacle?.reason ?? LOST;
      try {
        return void plan.attempt(() => planFile(engine, plan, file, content, pending));
      } catch (error) {
        if (!(error instanceof KedgeError)) throw error;
        return `${error.message} ${error.remedy}`;
      }
    };
    const why = attempt();
    if (why) result.left.push({ ...change, why });
    else result.restored.push({ ...change, status: "restored" });
  }
  return result;
}

/** A change's id stands for its file, so it still works after another save has superseded it. */
function capturedAmong(engine: StoreEngine, ids: string[] | undefined, found: Set<string>): ReviewEntry[] {
  const { reviews } = engine.catalog;
  if (!ids) return reviews.list();
  return [...new Set(ids)].flatMap((id) => {
    if (!CHANGE_ID.test(id)) return reviews.list({ id });
    return found.has(id) ? [] : findChange(engine, id);
  });
}

/** `permit` throws unless the caller may restore that change. */
export async function restore(
  engine: StoreEngine,
  { ids, reason }: RestoreInput,
  permit: (change: OutsideChange) => void,
  mode: WriteMode,
): Promise<RestoredFiles> {
  const { findings } = await scanPage(engine, { ids, limit: Infinity }, mode.signal);
  const isWanted = (change: OutsideChange): boolean => !reason || change.reason === reason;
  const build = (plan: Plan): RestoredFiles => {
    const captured = capturedAmong(engine, ids, new Set(findings.map(({ change_id }) => change_id)));
    const paths = [...captured, ...findings].flatMap(({ path }) => path ?? []);
    const { restored, left } = planPaths(engine, plan, paths, isWanted);
    const unrecorded = captured.filter(({ path, status }) => !path && status === "pending");
    for (const change of unrecorded.map((entry) => describeChange(engine, entry)).filter(isWanted))
      left.push({ ...change, why: NEW_IN_QUARANTINE });
    restored.forEach(permit);
    return { restored, left };
  };
  // A changed file can be what froze the store.
  return engine.write(build, { ...mode, urgent: true });
}

/** The quarantined paths whose file, back in its place or else in quarantine, has the recorded bytes again. */
function identicalAgain(engine: StoreEngine, within: string): string[] {
  return engine.catalog.reviews.list().flatMap(({ change_id, path }) => {
    const file = path?.startsWith(within) ? engine.catalog.files.at(path) : undefined;
    // Another tool's row disputes the file whatever its bytes are.
    if (!file || file.foreign_seq !== null) return [];
    const found = readStoreFile(engine.storePaths.root, file.path) ?? readCaptured(engine, change_id);
    return hashOf(found) === file.hash ? file.path : [];
  });
}

/** Closes the changes that leave nothing to decide, among the paths that start with `within`. */
export async function releaseIdentical(engine: StoreEngine, signal?: AbortSignal, within = ""): Promise<void> {
  const due = (): string[] => identicalAgain(engine, within);
  if (engine.isReadOnly || (await engine.read(due)).length === 0) return;
  await engine.write((plan) => planPaths(engine, plan, due(), () => true), { signal, urgent: true });
}
