// `kedge export --full`: checks the store, then writes its ledger, revisions and other files to a reproducible zip.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, join } from "node:path";
import { type PassThrough, Readable } from "node:stream";
import { tryParseRow } from "../../ledger/row.ts";
import { isReadOnlyFailure, KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { type OnProgress, startStep } from "../../model/progress.ts";
import type { Integrity, LeftOut } from "../../model/schemas/transfer.ts";
import { plural } from "../../model/text.ts";
import { isErasing } from "../../store/erasure/index.ts";
import { chosenSettings } from "../../store/home/index.ts";
import { parseMemory, type StoreEngine } from "../../store/index.ts";
import { auditLedger, isForeign, isUnchanged } from "../../store/maintenance.ts";
import { checkOutput, inChunks, type Output, writeOutput } from "../output-file.ts";
import { holdsSecret, secretsInRow } from "../secrets.ts";
import { chooseFiles } from "./choose-files.ts";
import { type LedgerState, NamedRevisions, type NeededKey, neededKeys, stateOf } from "./inventory.ts";
import { ALWAYS_LEFT_OUT, ARCHIVE_VERSION, CONTENTS, digestOf, REVISIONS, revisionLine, STORE } from "./layout.ts";
import { PurgedText } from "./purged-text.ts";
import { holdsMore, readEarlierArchive } from "./replaceable.ts";

export interface ArchiveOptions {
  /** Replace a file that is not this store's own earlier archive. */
  force?: boolean | undefined;
  onProgress?: OnProgress;
}

export interface Archived extends LedgerState {
  path: string;
  version: number;
  /** A hash of all that is in the archive. A restore shows it again. */
  digest: string;
  left_out: LeftOut[];
  needs: NeededKey[];
  /** Memories, and other tools' rows, that hold a secret and cannot be left out. */
  secrets: string[];
}

type Content = () => Iterable<Buffer> | AsyncIterable<Buffer>;

const READ_TOGETHER = 100;

/** Settings that name where data goes or a program to run, which no restore would take from a file. */
const NEVER_CARRIED = ["distiller", "forge_command"];

function settingsOf({ storePaths }: StoreEngine): { settings: Record<string, unknown>; leftOut: LeftOut[] } {
  const chosen = Object.entries(chosenSettings(storePaths.home, storePaths));
  const names = chosen.flatMap(([name, value]) => (NEVER_CARRIED.includes(name) && value !== null ? name : []));
  return {
    settings: Object.fromEntries(chosen.filter(([name]) => !names.includes(name))),
    leftOut: names.map((name) => ({ what: `the setting ${name}`, reason: "Set it again with `kedge config`." })),
  };
}

interface Destination {
  path: string;
  output: Output;
  /** What the archive that is being replaced says of its store. */
  earlier: Integrity | undefined;
}

/**
 * Nothing that differs between machines gets in. A zip's times are local, so this one is written the same in any zone,
 * and nothing is compressed, as zlib's output changes with its version.
 */
async function zipOf(entries: [name: string, content: Content][]): Promise<NodeJS.ReadableStream> {
  const { ZipFile } = await import("yazl");
  const zip = new ZipFile();
  const output = zip.outputStream as PassThrough;
  const fail = (error: Error): void => void output.destroy(error);
  zip.on("error", fail);
  const options = { mtime: new Date(1980, 0, 1, 12), forceDosTimestamp: true, mode: 0o100600, compress: false };
  for (const [name, content] of entries) {
    zip.addReadStreamLazy(name, options, (give) =>
      give(null, Readable.from(content(), { objectMode: false }).on("error", fail)),
    );
  }
  zip.end();
  return output;
}

async function writeArchive(
  engine: StoreEngine,
  { path, output, earlier }: Destination,
  onProgress: OnProgress,
  tick?: () => void,
): Promise<Archived> {
  const { storePaths, witness, revisions } = engine;
  if (witness.intent || isErasing(storePaths)) {
    throw new KedgeError(
      "WRITE_UNFINISHED",
      "The last write is not finished.",
      "Run `kedge doctor`, then export again.",
    );
  }
  const named = new NamedRevisions(witness);
  const secrets = new Set<string>();
  const seeRow = startStep(onProgress, "Checking rows", witness.tip.seq, tick);
  let hasEarlierRows = !earlier?.rows;
  auditLedger(storePaths, witness, {
    visit(frame) {
      seeRow();
      named.see(frame);
      if (frame.seq === earlier?.rows) hasEarlierRows = frame.chain === earlier.tip_chain;
      const isSecret =
        isForeign(witness, frame.seq) && secretsInRow(engine.redact, tryParseRow(frame.payload)).length > 0;
      if (isSecret) secrets.add(`row ${frame.seq}`);
    },
  });
  const purged = new PurgedText(engine);
  const seeRevision = startStep(onProgress, "Checking revisions", named.seqs.size, tick);
  const isSaved = (hash: string): boolean => {
    seeRevision();
    const content = purged.hashes.has(hash) ? undefined : revisions.read(hash);
    const memory = content && parseMemory(content);
    if (memory && holdsSecret(engine.redact, memory)) secrets.add(memory.id);
    return content !== undefined;
  };
  const saved = new Set(revisions.atRest(() => [...named.seqs.keys()].filter(isSaved)));
  const state = stateOf(engine);
  const { carried, absent, leftOut } = chooseFiles(
    engine,
    saved,
    purged,
    startStep(onProgress, "Checking files", state.memories, tick),
  );
  if (carried.length + 2 > LIMITS.archiveEntries) {
    const message = `The store has over ${plural(LIMITS.archiveEntries, "file")} that are not its memories' revisions.`;
    throw new KedgeError("TOO_LARGE", message, "Resolve its outside changes, or purge expired transcripts.");
  }
  const lost = [...named.required].filter((hash) => !saved.has(hash) && !purged.hashes.has(hash));
  const isOnlyInEarlier = (hash: string): boolean =>
    !!earlier && (named.seqs.get(hash) ?? 0) <= earlier.rows && !earlier.lost_revisions.includes(hash);
  if (!hasEarlierRows || lost.some(isOnlyInEarlier)) throw holdsMore(path);
  const { settings, leftOut: settingsLeftOut } = settingsOf(engine);
  const integrity: Integrity = {
    ...state,
    foreign_rows: witness.foreign,
    absent_files: absent,
    lost_revisions: lost,
    entries: {},
  };
  const lostNote = { what: plural(lost.length, "revision"), reason: "The store no longer has their text." };
  const left_out = [...ALWAYS_LEFT_OUT, ...settingsLeftOut, ...(lost.length > 0 ? [lostNote] : []), ...leftOut];
  const needs = neededKeys(engine, storePaths);
  const stated = {
    left_out,
    needs: needs.map(({ file, purpose }) => ({ key: basename(file), purpose })),
    settings,
    integrity,
  };

  const hashed = (name: string, content: Content): [string, Content] => [
    name,
    async function* () {
      const hash = createHash("sha256");
      for await (const chunk of content()) {
        tick?.();
        hash.update(chunk);
        yield chunk;
      }
      integrity.entries[name] = hash.digest("hex");
    },
  ];
  function* revisionLines(): Generator<string> {
    const advance = startStep(onProgress, "Writing revisions", saved.size);
    const lineOf = (hash: string): string => {
      advance();
      const content = revisions.read(hash);
      if (!content) throw changedMeanwhile();
      return revisionLine(hash, content);
    };
    const hashes = [...saved];
    for (let at = 0; at < hashes.length; at += READ_TOGETHER) {
      yield* revisions.atRest(() => hashes.slice(at, at + READ_TOGETHER).map(lineOf));
    }
  }
  function* contents(): Generator<Buffer> {
    const fields = { kedge_archive: ARCHIVE_VERSION, digest: digestOf(stated), ...stated };
    yield Buffer.from(`${JSON.stringify(fields, null, 2)}\n`);
  }
  const zip = await zipOf([
    hashed(REVISIONS, () => inChunks(revisionLines())),
    ...carried.sort().map((path) => hashed(STORE + path, () => createReadStream(join(storePaths.root, path)))),
    [CONTENTS, contents],
  ]);
  await writeOutput(output, zip, () => {
    if (!isUnchanged(storePaths.root, witness)) throw changedMeanwhile();
  });
  return {
    path: output.file,
    version: ARCHIVE_VERSION,
    digest: digestOf(stated),
    ...state,
    left_out,
    needs,
    secrets: [...secrets],
  };
}

const changedMeanwhile = (): KedgeError =>
  new KedgeError("LOCKED", "The store changed while it was being exported.", "Try again.");

/** Holds the store's lock. Where the lock cannot be taken, the export is refused if anyone has written meanwhile. */
export async function exportArchive(
  engine: StoreEngine,
  path: string,
  { force, onProgress }: ArchiveOptions,
): Promise<Archived> {
  const { root } = engine.storePaths;
  const output = checkOutput(root, path, force);
  const earlier = output.needsCheck ? await readEarlierArchive(root, path, output.file) : undefined;
  const destination = { path, output, earlier };
  try {
    return await engine.locked(async (lock) => {
      await engine.settle(lock);
      return writeArchive(engine, destination, onProgress, lock.renew);
    });
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
    return engine.read(() => writeArchive(engine, destination, onProgress));
  }
}
