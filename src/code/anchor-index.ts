import type { Anchor } from "../model/schemas/memory.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { DOC, type IndexUpdater, type SqlFragment } from "../store/index.ts";
import { isProjectWide } from "./fresh/claim-lines.ts";
import { type Anchored, needsUpgrade } from "./fresh/upgrade-key.ts";
import { anchorKey, type VerdictCache } from "./fresh/verdict-cache.ts";
import { foldersOf } from "./tree/tree.ts";

/** The active memories' anchors by path, so that neither a check nor a file hook has to read every memory. */
export const anchorIndex: IndexUpdater = {
  tables: [
    {
      name: "anchors",
      columns: ["doc INTEGER", "path TEXT", "hash TEXT", "key TEXT", "is_subject INTEGER"],
      indexes: { anchors_by_doc: "(doc)", anchors_by_path: "(path)", anchors_by_key: "(key)" },
    },
    {
      name: "anchor_lists",
      columns: ["doc INTEGER PRIMARY KEY", "anchored TEXT", "added INTEGER"],
      indexes: { anchor_lists_by_age: "(added)" },
    },
  ],

  begin: (db) => ({
    add(doc, memory) {
      const { anchors, title, body, kind, origin } = memory;
      if (anchors.length === 0) return;
      // Anchors from 0.1.0 are judged by their text, so no unchanged file vouches for them.
      const isOld = needsUpgrade(memory);
      const anchored: Anchored = isOld ? { anchors, title, body, kind, origin } : { anchors };
      // A count would start again when the catalog is rebuilt, and a sweep would take new memories for old ones.
      const added = Math.max(Date.now() * 1000, (lastAnchored(db) ?? 0) + 1);
      db.run("INSERT INTO anchor_lists VALUES (?, ?, ?)", doc, JSON.stringify(anchored), added);
      for (const anchor of anchors) {
        const values = [
          doc,
          anchor.path,
          isOld ? null : anchor.hash,
          anchorKey(anchor),
          Number(!isProjectWide(anchor)),
        ];
        db.run("INSERT INTO anchors (doc, path, hash, key, is_subject) VALUES (?, ?, ?, ?, ?)", ...values);
      }
    },
    remove(doc) {
      db.run("DELETE FROM anchors WHERE doc = ?", doc);
      db.run("DELETE FROM anchor_lists WHERE doc = ?", doc);
    },
    finish() {},
  }),
};

export function anchoredOf(db: Database, doc: number): Anchored {
  const row = db.get<{ anchored: string }>("SELECT anchored FROM anchor_lists WHERE doc = ?", doc);
  return row ? JSON.parse(row.anchored) : { anchors: [] };
}

/** When the newest anchors were added, in microseconds. */
export const lastAnchored = (db: Database): number | undefined =>
  db.get<{ added: number | null }>("SELECT max(added) AS added FROM anchor_lists")?.added ?? undefined;

/** The first memories whose anchors were added in a stretch of time. */
export function anchoredBetween(db: Database, after: number, upTo: number, limit: number) {
  const sql = "SELECT added, anchored FROM anchor_lists WHERE added > ? AND added <= ? ORDER BY added LIMIT ?";
  const rows = db.all<{ added: number; anchored: string }>(sql, after, upTo, limit);
  return rows.map(({ added, anchored }) => ({ added, memory: JSON.parse(anchored) as Anchored }));
}

export const latestAnchoredPaths = (db: Database, limit: number): string[] =>
  db.all<{ path: string }>("SELECT path FROM anchors ORDER BY rowid DESC LIMIT ?", limit).map(({ path }) => path);

export const anchorsOf = (db: Database, doc: number): Anchor[] => anchoredOf(db, doc).anchors;

/** The memories whose code is, or has moved to, a path or a folder above it; for a folder, also anything in it. A file that merely bears out a claim, as package.json does for a script, is not what a memory is about. */
export function docsAnchoredAt(
  db: Database,
  cache: VerdictCache,
  path: string,
  as: "file" | "file or folder",
): number[] {
  const around = [path, ...foldersOf(path)];
  // "0" is the character after "/".
  const inside: [string, string] = as === "file" ? ["", ""] : path ? [`${path}/`, `${path}0`] : ["", "\u{10ffff}"];
  const rows = db.all<{ doc: number }>(
    `SELECT doc FROM anchors WHERE is_subject AND path IN (SELECT value FROM json_each(?))
     UNION SELECT doc FROM anchors WHERE is_subject AND path > ? AND path < ?
     UNION SELECT doc FROM anchors WHERE is_subject AND key IN (SELECT value FROM json_each(?))`,
    JSON.stringify(around),
    ...inside,
    JSON.stringify(cache.movedInto(around, inside)),
  );
  return rows.map(({ doc }) => doc);
}

/** Conditions for the catalog's `ifActive`. */
export const HAS_ANCHORS: SqlFragment = { sql: `EXISTS (SELECT 1 FROM anchor_lists WHERE doc = ${DOC})`, values: [] };
export const HAS_NO_ANCHORS: SqlFragment = { sql: `NOT ${HAS_ANCHORS.sql}`, values: [] };

export const anchoredDocs = (db: Database): Set<number> =>
  new Set(db.all<{ doc: number }>("SELECT doc FROM anchor_lists").map(({ doc }) => doc));

/** Each version of a file that some anchor was made in, with the memories that have such an anchor. */
export function anchoredVersions(db: Database): { path: string; hash: string | null; docs: number[] }[] {
  const sql = "SELECT path, hash, json_group_array(doc) AS docs FROM anchors GROUP BY path, hash";
  const rows = db.all<{ path: string; hash: string | null; docs: string }>(sql);
  return rows.map(({ path, hash, docs }) => ({ path, hash, docs: JSON.parse(docs) }));
}
