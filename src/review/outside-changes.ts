import { basename } from "node:path";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { ChangeListInput } from "../model/schemas/review.ts";
import { oneLine, shorten, visible } from "../model/text.ts";
import type { ChangeReason, ChangeStatus } from "../model/vocabulary.ts";
import { capturedPath, parseMemory, type StoreEngine } from "../store/index.ts";
import type { ReviewEntry } from "../store/maintenance.ts";

const DEFAULT_PAGE = 50;
const NAME_CHARS = 60;

/** Something that happened to a file of the store, and that Kedge did not do. */
export interface OutsideChange {
  change_id: string;
  /** The memory that it changed or became. Null for any other file. */
  id: string | null;
  /** The memory's recorded title, or else the file's name. */
  name: string;
  reason: ChangeReason;
  /** `found` until it is captured, then `pending` until it is resolved. */
  status: ChangeStatus | "found";
  /** The hashes of the bytes that were found, and of those that the ledger has. */
  hash: string | null;
  expected_hash: string | null;
  captured_at: string | null;
}

export interface ChangeList {
  changes: OutsideChange[];
  /** The cursor of the next page, or null after the last. */
  next: number | null;
}

/** An untrusted file name, made fit to be shown and to be used as a name again. */
export const safeName = ({ redact }: StoreEngine, path: string): string =>
  shorten(oneLine(visible(redact(basename(path)).text)), NAME_CHARS);

export function recordedTitle(engine: StoreEngine, hash: string | null | undefined): string | undefined {
  const content = hash ? engine.revisions.read(hash) : undefined;
  return (content && parseMemory(content))?.title;
}

export function describeChange(engine: StoreEngine, entry: ReviewEntry): OutsideChange {
  const { change_id, id, reason, status, hash, expected } = entry;
  const file = entry.path ?? capturedPath(engine.storePaths.root, change_id)?.replace(/\.q$/, "") ?? "";
  const name = recordedTitle(engine, expected) ?? safeName(engine, file);
  return { change_id, id, name, reason, status, hash, expected_hash: expected, captured_at: isoTime(entry.at_ms) };
}

export function findChange({ catalog }: StoreEngine, changeId: string): ReviewEntry {
  const entry = catalog.reviews.byId(changeId);
  if (entry) return entry;
  const remedy = "`kedge review scan --capture` captures changes, and `kedge review list` names them.";
  throw new KedgeError("NOT_FOUND", `No change ${changeId} has been captured.`, remedy);
}

/** One page of captured changes, oldest first. */
export function listChanges(engine: StoreEngine, { limit = DEFAULT_PAGE, ...wanted }: ChangeListInput): ChangeList {
  const entries = engine.catalog.reviews.list({ ...wanted, limit: limit + 1 });
  const page = entries.slice(0, limit);
  const next = entries.length > limit ? (page.at(-1)?.seq ?? null) : null;
  return { changes: page.map((entry) => describeChange(engine, entry)), next };
}
