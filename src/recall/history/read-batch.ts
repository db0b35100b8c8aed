// Turns a run of commits into what the index stores of them.
import { setImmediate } from "node:timers/promises";
import { explanationOf } from "../../code/history/explains.ts";
import { type Graph, startingAt } from "../../code/history/graph.ts";
import type { LoggedCommit } from "../../code/history/log.ts";
import type { Message } from "../../code/history/message.ts";
import { type Reverted, revertedBy, withoutRequestNumber } from "../../code/history/reverts.ts";
import { changedSymbols } from "../../code/history/symbols.ts";
import type { Setting } from "../../code/history/values.ts";
import { nameWords } from "../../model/authors.ts";
import { lazy } from "../../model/lazy.ts";
import { stemsOf } from "../index/stems.ts";
import { termsOf } from "../index/terms.ts";
import type { Cleaner } from "./cleaner.ts";

/** Git works meanwhile, and stops when its output is not read. A server must go on answering, too. */
const COMMITS_BETWEEN_PAUSES = 32;
/** A commit that sets more values explains only those that it names. */
const FEW_SETTINGS = 5;

export interface KeptCommit extends Message, Pick<LoggedCommit, "hash" | "date_ms" | "author"> {
  doc: number;
  paths: string[];
  /** The present name of a file that it changed, by the name at the time. */
  presentName(path: string): string | undefined;
  changed: number;
  symbols: string[];
  settings: (Setting & { path: string })[];
  terms: { title: string[]; body: string[]; stems: string[] };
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
  graph(): Graph;
}

interface Run {
  /** Newest first. */
  commits: LoggedCommit[];
  /** The `doc` of the first. */
  newest: number;
  /** What the commits after these have renamed. */
  renamed: ReadonlyMap<string, string>;
  /** How many patches may be read. */
  patches: number;
}

function revertsIn({ graph, cleaner }: Source, { commits, newest }: Run): Batch["reverts"] {
  const clean = (subject = ""): string => cleaner.message({ subject, body: "" })?.subject ?? "";
  const reverts: Batch["reverts"] = [];
  const older = lazy(() => startingAt(graph(), commits[0]?.hash ?? ""));
  for (const [at, { hash, message }] of commits.entries()) {
    const target = /revert/i.test(message) && revertedBy(message, older);
    if (!target) continue;
    const subject = clean(withoutRequestNumber(message.split("\n", 1)[0] ?? ""));
    reverts.push({ doc: newest - at, hash, subject, target: { ...target, subject: clean(target.subject) } });
  }
  return reverts;
}

type Chosen = Omit<KeptCommit, "symbols" | "settings" | "terms">;

/** Every commit's renames count, since files are mostly moved by commits that are left out. */
function choose({ cleaner, shallowEnds }: Source, { commits, newest, renamed }: Run) {
  const chosen: Chosen[] = [];
  const renames: Batch["renames"] = new Map();
  for (const [at, commit] of commits.entries()) {
    const { hash, date_ms, author } = commit;
    const changes = shallowEnds.includes(hash) ? [] : commit.changes;
    const paths = changes.map(({ path }) => renames.get(path) ?? renamed.get(path) ?? path);
    for (const [index, { from }] of changes.entries()) {
      const to = paths[index] as string;
      if (from && cleaner.allows(from) && cleaner.allows(to)) renames.set(from, to);
    }
    const message = explanationOf({ ...commit, changes });
    if (!message) continue;
    const presentName = (then: string) => paths[changes.findIndex(({ path }) => path === then)];
    chosen.push({ doc: newest - at, hash, date_ms, author, ...message, paths, presentName, changed: changes.length });
  }
  return { chosen, renames };
}

async function cleaned({ cleaner }: Source, chosen: Chosen[]): Promise<KeptCommit[]> {
  const kept: KeptCommit[] = [];
  for (const [at, commit] of chosen.entries()) {
    if (at % COMMITS_BETWEEN_PAUSES === 0) await setImmediate();
    const message = cleaner.message(commit);
    if (!message) continue;
    const paths = [...new Set(commit.paths)].filter(cleaner.allows);
    const stems = stemsOf(`${message.subject}\n${message.body}`);
    const terms = { title: termsOf(message.subject), body: termsOf(message.body), stems };
    const author = cleaner.allows(commit.author) ? nameWords(commit.author) : "";
    kept.push({ ...commit, ...message, author, paths, symbols: [], settings: [], terms });
  }
  return kept;
}

export async function readBatch(source: Source, run: Run): Promise<Batch> {
  const { chosen, renames } = choose(source, run);
  const patched = chosen.slice(0, run.patches).flatMap(({ hash, changed }) => (changed > 0 ? hash : []));
  const [patches, kept] = await Promise.all([changedSymbols(source.top, patched), cleaned(source, chosen)]);
  const { allows } = source.cleaner;
  for (const commit of kept) {
    const patch = patches.get(commit.hash);
    if (!patch) continue;
    commit.symbols = [...patch.names].filter(allows);
    const isNamed = ({ name }: Setting): boolean => commit.subject.includes(name) || commit.body.includes(name);
    const explained = patch.settings.length <= FEW_SETTINGS ? patch.settings : patch.settings.filter(isNamed);
    commit.settings = explained.flatMap(({ name, value, path: then }) => {
      const path = commit.presentName(then);
      return path && [path, name, `${name} = ${value}`].every(allows) ? { name, value, path } : [];
    });
  }
  return { kept, reverts: revertsIn(source, run), renames };
}
