// Turns a run of commits into what the index stores of them.
import { explanationOf } from "../../code/history/explains.ts";
import { type LoggedCommit, readCommits } from "../../code/history/log.ts";
import type { Message } from "../../code/history/message.ts";
import { type Reverted, revertedBy, withoutRequestNumber } from "../../code/history/reverts.ts";
import { changedSymbols } from "../../code/history/symbols.ts";
import type { Cleaner } from "./cleaner.ts";

/** The commits whose patches are read by one run of git. */
const PATCHES_AT_ONCE = 250;

export interface KeptCommit extends Message, Pick<LoggedCommit, "hash" | "date_ms"> {
  doc: number;
  paths: string[];
  changed: number;
  symbols: string[];
}

export interface Batch {
  /** Newest first. */
  kept: KeptCommit[];
  reverts: { doc: number; hash: string; subject: string; target: Reverted }[];
  /** The present names of the files that these commits renamed, by their old names. */
  renames: Map<string, string>;
}

export interface Source {
  top: string;
  cleaner: Cleaner;
  shallowEnds: string[];
}

interface Run {
  /** Newest first. */
  hashes: string[];
  /** The `doc` of the first. */
  newest: number;
  /** What the commits after these have renamed. */
  renamed: ReadonlyMap<string, string>;
}

export function readBatch({ top, cleaner, shallowEnds }: Source, { hashes, newest, renamed }: Run): Batch {
  const batch: Batch = { kept: [], reverts: [], renames: new Map() };
  const presentOf = (path: string): string => batch.renames.get(path) ?? renamed.get(path) ?? path;
  const cleanSubject = (subject: string): string => cleaner.message({ subject, body: "" })?.subject ?? "";
  for (const [at, commit] of readCommits(top, hashes).entries()) {
    if (shallowEnds.includes(commit.hash)) commit.changes = [];
    const { hash, date_ms, changes } = commit;
    const doc = newest - at;
    const present = changes.map(({ path }) => presentOf(path));
    for (const [index, { from }] of changes.entries()) {
      const to = present[index] as string;
      if (from && cleaner.allows(from) && cleaner.allows(to)) batch.renames.set(from, to);
    }
    const explanation = explanationOf(commit);
    const message = typeof explanation === "string" ? undefined : cleaner.message(explanation);
    if (message) {
      const paths = [...new Set(present)].filter(cleaner.allows);
      batch.kept.push({ doc, hash, date_ms, ...message, paths, changed: changes.length, symbols: [] });
    }
    const target = revertedBy(top, commit);
    if (!target) continue;
    const subject = cleanSubject(withoutRequestNumber(commit.message.split("\n", 1)[0] ?? ""));
    batch.reverts.push({ doc, hash, subject, target: { ...target, subject: cleanSubject(target.subject ?? "") } });
  }
  return batch;
}

export function addSymbols({ top, cleaner }: Source, commits: KeptCommit[]): void {
  const changing = commits.filter(({ changed }) => changed > 0);
  for (let start = 0; start < changing.length; start += PATCHES_AT_ONCE) {
    const some = changing.slice(start, start + PATCHES_AT_ONCE);
    const symbols = changedSymbols(
      top,
      some.map(({ hash }) => hash),
    );
    for (const commit of some) commit.symbols = [...(symbols.get(commit.hash) ?? [])].filter(cleaner.allows);
  }
}
