// Shows the owner a quarantined change: what differs, and whether it can be adopted, restored or discarded.
import { KedgeError } from "../model/errors.ts";
import { describeRuleParts, type RuleParts } from "../model/guards.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { shorten } from "../model/text.ts";
import type { Kind } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import { capturedPath, EVERY_AGENT, isRestricted, readStoreFile, type StoreEngine } from "../store/index.ts";
import { type FileEntry, type Found, IRREGULAR, type ReviewEntry, secretsInFile } from "../store/maintenance.ts";
import { hashOf } from "./compare-with-ledger.ts";
import { type AdoptableValues, type Comparison, compare } from "./differences.ts";
import { describeChange, findChange, type OutsideChange } from "./outside-changes.ts";
import { parseOutsideFile } from "./outside-file.ts";
import { type Restorable, restorableRevisions } from "./restorable.ts";

const CANDIDATE_CHARS = 1000;

export interface RestoreCandidate {
  /** The hash of its bytes. */
  revision: string;
  seq: number;
  at: string | null;
  /** The head (the latest revision) comes back byte for byte. An earlier revision is saved as a new one. */
  is_head: boolean;
  title: string;
  body: string;
}

export interface Preview extends Omit<Comparison, "values"> {
  change: OutsideChange;
  /** A hash of what is shown here, and of the bytes, the head and the change behind it. */
  digest: string;
  restore_candidates: RestoreCandidate[];
  /** The kind of the memory that a new file would become. */
  new_kind: Kind | null;
  /** What the memory's paths and guard do, in a sentence each. No resolution changes them. */
  rule_parts: string[];
  /** True for a new file, and for one that holds no memory and has no revision to go back to. */
  discardable: boolean;
  /** Whether the file was written to after it was captured. The differences are those of its bytes now. */
  written_since: boolean;
  /** Why `resolve` would refuse it, if it would. `restore` still works. */
  conflict: string | null;
  /** The kinds of secret in the captured file. One that holds any is erased once the change is resolved. */
  redacted: string[];
}

/** A preview, with what a resolution needs to carry it out. */
export interface InspectedChange {
  preview: Preview;
  entry: ReviewEntry;
  file: FileEntry | undefined;
  values: AdoptableValues;
  revisions: Restorable[];
  ruleParts: RuleParts;
}

/** A rule's paths and guard. The catalog has them even if the latest revision is lost. */
function recordedRuleParts(
  { catalog: { rules } }: StoreEngine,
  id: string | null,
  head: Memory | undefined,
): RuleParts {
  const isIts = (row: { id: string }): boolean => row.id === id;
  if (head) return { paths: head.paths, guard: head.guard };
  return { paths: rules.scopes(EVERY_AGENT).find(isIts)?.paths, guard: rules.guards(EVERY_AGENT).find(isIts)?.guard };
}

const refusing = (reason: string): Comparison => ({
  differences: [],
  not_adoptable: [{ field: "*", reason }],
  values: {},
  implied_title: null,
});

function compareCaptured(
  engine: StoreEngine,
  found: Found,
  file: FileEntry | undefined,
  head?: Restorable,
): Comparison {
  if (!found) return refusing("There is no captured file.");
  if (found === IRREGULAR) return refusing("It is a link, a folder, an unreadable file or a file of over 1 MiB.");
  if (file && !file.id) return refusing("The file holds no memory.");
  if (file && !file.live) return refusing("The memory is forgotten.");
  if (file && !head) return refusing("The revision that was edited is lost, so the edit cannot be told from the rest.");
  if (head && (!head.memory || isRestricted(head.memory))) return refusing("The memory is encrypted.");
  const parsed = parseOutsideFile(found);
  if (!parsed) return refusing("The file is not text in UTF-8. Save it as UTF-8.");
  return compare(engine, parsed, head?.memory);
}

function candidateOf(
  { redact }: StoreEngine,
  { hash, seq, at, isHead, content, memory }: Restorable,
): RestoreCandidate {
  const body = shorten(redact(memory?.body ?? content.toString()).text, CANDIDATE_CHARS);
  return { revision: hash, seq, at, is_head: isHead, title: redact(memory?.title ?? "").text, body };
}

export const secretsIn = ({ redact }: StoreEngine, found: Found): string[] =>
  found instanceof Buffer ? secretsInFile(redact, found) : [];

export function readCaptured({ storePaths: { root } }: StoreEngine, changeId: string): Found {
  const path = capturedPath(root, changeId);
  return path === undefined ? undefined : readStoreFile(root, path);
}

function refuseIfClosed({ change_id, status }: ReviewEntry): void {
  if (status === "pending") return;
  const remedy = "See what still waits with `kedge review list`.";
  throw new KedgeError("CONFLICT", `${change_id} is already ${status}.`, remedy);
}

/** Builds the preview of a pending change. It only reads the store. */
export function inspectChange(engine: StoreEngine, changeId: string): InspectedChange {
  const { root } = engine.storePaths;
  const entry = findChange(engine, changeId);
  refuseIfClosed(entry);
  const file = entry.path === null ? undefined : engine.catalog.files.at(entry.path);
  const found = readCaptured(engine, changeId);
  const revisions = file ? restorableRevisions(engine, file) : [];
  const head = revisions.find(({ isHead }) => isHead);
  const { values, ...comparison } = compareCaptured(engine, found, file, head);
  const ruleParts = recordedRuleParts(engine, entry.id, head?.memory);
  const atTarget = file && readStoreFile(root, file.path);
  const shown = {
    change: describeChange(engine, entry),
    ...comparison,
    restore_candidates: revisions.map((revision) => candidateOf(engine, revision)),
    new_kind: entry.kind,
    rule_parts: describeRuleParts(ruleParts).map((sentence) => engine.redact(sentence).text),
    discardable: !file || (!file.id && revisions.length === 0),
    written_since: found instanceof Buffer && hashOf(found) !== entry.hash,
    redacted: secretsIn(engine, found),
  };
  const digest = sha256Hex(JSON.stringify([shown, values, hashOf(found), file?.seq, file?.live, file?.foreign_seq]));
  // The conflict is no part of the digest, so a preview still holds once the other file has been moved away.
  const conflict = atTarget && hashOf(atTarget) !== file?.hash ? "Another file has been put in its place since." : null;
  return { preview: { ...shown, conflict, digest }, entry, file, values, revisions, ruleParts };
}
