import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson } from "../../ledger/canonical.ts";
import { parseExactJson } from "../../ledger/exact-json.ts";
import { publishTip } from "../../ledger/head.ts";
import { EMPTY_TIP } from "../../ledger/tip.ts";
import { KedgeError } from "../../model/errors.ts";
import { isSystemFile } from "../../model/other-programs-files.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile, syncDirectory } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { tooNew } from "../../platform/sqlite/migrate.ts";
import { readWitness, witnessAt, writeWitness } from "../write/witness.ts";
import type { StorePaths } from "./store-paths.ts";

/** Raised when a store holds something that an earlier Kedge would misread. */
export const FORMAT_VERSION = 1;

export const manifestFile = (root: string): string => join(root, "manifest.json");

const fingerprintFor = (root: string): string => sha256Hex(root).slice(0, 16);

/** What a store is known by elsewhere. It stays the same when the store is moved. */
export function fingerprintOf(root: string): string {
  const stated = /"fingerprint"\s*:\s*"([0-9a-f]{16})"/.exec(String(readIfPresent(manifestFile(root))))?.[1];
  return stated ?? fingerprintFor(root);
}

/** Refuses a folder that is not a store that this Kedge can open. Changes nothing. */
export function checkManifest(root: string): void {
  const bytes = readIfPresent(manifestFile(root));
  if (!bytes) {
    const remedy = "Check the path. In a container, run `kedge init` for a store of its own, or mount Kedge's home.";
    throw new KedgeError("STORE_ABSENT", `There is no store at ${root}.`, remedy);
  }
  let format: unknown;
  try {
    format = JSON.parse(bytes.toString()).kedge?.format;
  } catch (cause) {
    throw new KedgeError("STORE_DAMAGED", `${manifestFile(root)} is not valid JSON.`, "Restore it from a backup.", {
      cause,
    });
  }
  if (typeof format !== "number") {
    const remedy = "`kedge verify ROOT` checks its ledger, and `kedge adopt ROOT` makes it one of Kedge's.";
    throw new KedgeError("STORE_ABSENT", `The store at ${root} was not made by Kedge.`, remedy);
  }
  if (format > FORMAT_VERSION) throw tooNew("format", format, FORMAT_VERSION);
}

/** True for a missing or empty folder, and for one whose creation was cut short. */
export function isUnmade({ root, witness }: StorePaths): boolean {
  if (!existsSync(root) || readdirSync(root).every(isSystemFile)) return true;
  return !existsSync(manifestFile(root)) && readWitness(witness)?.tip.seq === 0;
}

function writeManifest(root: string, text: string): void {
  // Other tools reject a store with a stray file in its root, which a crash here would leave.
  replaceFile(manifestFile(root), text, { temp: join(root, "audit", "manifest.tmp") });
}

function newManifest(fingerprint: string): string {
  const manifest = {
    actor: "kedge",
    created_at_ns: Date.now() * 1e6,
    crypto_mode: "chained",
    fingerprint,
    imports: {},
    kedge: { format: FORMAT_VERSION },
    version: 2,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

/** The manifest comes last, since it is what makes the folder a store. The caller holds the lock. */
export function createStore(storePaths: StorePaths): void {
  const { root } = storePaths;
  writeWitness(storePaths.witness, witnessAt(root, EMPTY_TIP));
  for (const folder of ["audit", "memories", "index"]) mkdirSync(join(root, folder), PRIVATE_FOLDER);
  publishTip(root, EMPTY_TIP);
  writeManifest(root, newManifest(fingerprintFor(root)));
  syncDirectory(join(root, ".."));
}

/** Marks another tool's store as Kedge's. What its manifest said stays, to the last digit. */
export function claimManifest(root: string, fingerprint: string): void {
  const text = readIfPresent(manifestFile(root))?.toString();
  const fields = { ...(parseExactJson(text ?? "{}") as object), fingerprint, kedge: { format: FORMAT_VERSION } };
  mkdirSync(join(root, "audit"), PRIVATE_FOLDER);
  writeManifest(root, text === undefined ? newManifest(fingerprint) : `${canonicalJson(fields)}\n`);
}
