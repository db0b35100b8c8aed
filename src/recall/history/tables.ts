// The tables of the commit index, and the record of how far it is built.
import { LIMITS } from "../../model/limits.ts";
import type { Settings } from "../../model/settings.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { cacheFile } from "../../store/index.ts";
import { searchIndex } from "../index/search-index.ts";

/** The " (#12)" that ends a squash's subject. */
export const REQUEST_SUFFIX = "substr(subject, instr(subject, ' (#'))";
export const HAS_REQUEST = "instr(subject, ' (#') > 0";

/** Raise the version when the same history would give other rows or other terms. */
export const SCHEMA: Schema = {
  name: "commits",
  version: 6,
  derived: true,
  tables: [
    { name: "build", columns: ["recipe TEXT", "state TEXT"] },
    {
      name: "commits",
      columns: [
        // Its place in the history, counting the commits that are left out.
        "doc INTEGER PRIMARY KEY",
        "hash TEXT",
        "date_ms INTEGER",
        "changed INTEGER",
        "subject TEXT",
        "symbols TEXT",
        "message TEXT",
        // As `nameWords` gives it.
        "author TEXT",
      ],
      indexes: {
        commits_by_hash: "(hash)",
        commits_by_subject: "(subject)",
        commits_by_request: `(${REQUEST_SUFFIX}) WHERE ${HAS_REQUEST}`,
      },
    },
    {
      name: "commit_files",
      columns: ["doc INTEGER", "path TEXT"],
      constraints: ["PRIMARY KEY (doc, path)"],
      withoutRowid: true,
      indexes: { commit_files_by_path: "(path)" },
    },
    // The values that commits set. `present` is the tip's, if that is another.
    {
      name: "settings",
      columns: ["doc INTEGER", "path TEXT", "name TEXT", "value TEXT", "present TEXT"],
      indexes: { settings_by_doc: "(doc)", settings_by_path: "(path)" },
    },
    // The paths in `commit_files` that the branch no longer has.
    { name: "gone", columns: ["path TEXT PRIMARY KEY"], withoutRowid: true },
    // What the files in the commits that are still to be read are called now.
    { name: "renames", columns: ["path TEXT PRIMARY KEY", "present TEXT"], withoutRowid: true },
    // Every commit that reverts another, whether or not it is in `commits`.
    {
      name: "reverts",
      columns: ["doc INTEGER PRIMARY KEY", "hash TEXT", "subject TEXT", "target TEXT"],
      indexes: { reverts_by_hash: "(hash)", reverts_by_subject: "(subject)" },
    },
    { name: "reverted", columns: ["doc INTEGER PRIMARY KEY", "reverter TEXT"] },
    ...searchIndex.tables,
  ],
};

/** The index is filled backwards from `base`, and forwards from there to `tip`. */
export interface Build {
  tip: string;
  base: string;
  /** A hash of where a shallow clone is cut off. */
  shallow: string;
  /** How many commits there are to read up to `base`, and how many of them are read. Merges are not counted. */
  total: number;
  read: number;
  /** How many commits were read after `base`. */
  added: number;
  /** How many of those up to `base` explain something. */
  kept: number;
}

export const commitIndexFile = (root: string): string => cacheFile(root, "commits.sqlite");

const recipeOf = ({ redact, denylist, integration_branch }: Settings): string =>
  sha256Hex(JSON.stringify([SCHEMA.version, redact, denylist, integration_branch]));

/** Undefined if the index was built by another version, or under other settings. */
export function buildOf(db: Database, settings: Settings): Build | undefined {
  const state = db.get<{ state: string }>("SELECT state FROM build WHERE recipe = ?", recipeOf(settings))?.state;
  return state === undefined ? undefined : JSON.parse(state);
}

export function saveBuild(db: Database, settings: Settings, build: Build): void {
  db.run("REPLACE INTO build (rowid, recipe, state) VALUES (1, ?, ?)", recipeOf(settings), JSON.stringify(build));
}

/** How many of the commits up to the base are still to be read. Each newer commit takes the place of an old one. */
export const unread = ({ total, read, added }: Build): number =>
  Math.max(0, Math.min(total, LIMITS.historyCommits - added) - read);
