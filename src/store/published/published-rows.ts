// The catalog's copy of the memories on the integration branch. They share its tables and indexes, so that they are
// searched and ranked with the store's own, but no ledger row holds them.
import type { RowDraft } from "../../ledger/row.ts";
import { authorOf, nameWords } from "../../model/authors.ts";
import type { PublishedProblem } from "../../model/published.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { isMemoryId } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";
import type { IndexUpdater } from "../db/index-updater.ts";
import { renderPublished, textHash } from "../memories/memory-file.ts";
import { idOfPath } from "../memories/new-ids.ts";
import { type Choice, consentedGuard, guardParts } from "./choices.ts";

export const PUBLISHED_TABLES: Table[] = [
  { name: "published_head", columns: ["one INTEGER PRIMARY KEY", "head TEXT", "news TEXT", "version INTEGER"] },
  {
    name: "published_files",
    columns: [
      "path TEXT PRIMARY KEY",
      "blob TEXT",
      "problems TEXT",
      // As the file has it. The id that is served, and the guard in force, may differ.
      "id TEXT",
      "memory TEXT",
      "is_anchored INTEGER",
      "doc INTEGER",
      "served BLOB",
    ],
    indexes: {
      published_by_id: "(id)",
      published_by_doc: "(doc)",
      published_unanchored: "(doc) WHERE NOT is_anchored",
    },
  },
  // Every id that the branch has ever published.
  { name: "published_ids", columns: ["id TEXT PRIMARY KEY"], withoutRowid: true },
  { name: "published_choices", columns: ["id TEXT PRIMARY KEY", "choice TEXT"], withoutRowid: true },
];

/** What the copy was made from. */
export interface PublishedHead {
  /** Changes whenever the branch's head may have. */
  mark: string;
  /** The settings and purges that were applied to the text. */
  recipe: string;
  branch: string | null;
  commit: string | null;
  /** Git's id of the folder. */
  tree: string | null;
}

export interface PublishedFile {
  path: string;
  blob: string;
  problems: PublishedProblem[];
  memory?: Memory | undefined;
}

interface Difference {
  /** The paths to drop, and the files to add in their place. */
  gone: string[];
  files: PublishedFile[];
  /** Every id in the head's history. */
  ids: Set<string>;
}

/** The files of the rules that have come, changed and gone since the user was last told. */
export type PublishedNews = Record<string, "added" | "changed" | "retired" | "broken">;

/** The fields of a store's copy that decide whether a published file stands in for it. */
type Copy = Record<"status" | "kind" | "origin" | "text_hash", string> &
  Record<"paths" | "guard", string | null> &
  Record<"doc" | "shareable" | "purged" | "has_own_guard", number>;

type Updaters = ReturnType<IndexUpdater["begin"]>[];

const copyHash = ({ text_hash, kind, paths, guard }: Copy): string =>
  sha256Hex(JSON.stringify([text_hash, kind, paths, guard]));

/** Anyone can put an id into a file, so a member's own rule or private note gives way only if they published it. */
function givesWay(copy: Copy, { kept, copy_sha256 }: Choice): boolean {
  if (copy.status === "forgotten" || copy.status === "superseded") return true;
  if (kept || copy.status !== "active") return false;
  if (copy_sha256) return copy_sha256 === copyHash(copy);
  return !copy.has_own_guard && (copy.origin === "team" || (copy.shareable === 1 && copy.kind !== "preference"));
}

/** A guard that is in force in the copy has the owner's consent, until they decide on the file's. */
function withConsentOf(copy: Copy | undefined, choice: Choice): Choice {
  if (choice.decided || !copy?.guard) return choice;
  const parts = choice.written ?? guardParts(JSON.parse(copy.guard));
  return { ...choice, accepted: parts, decided: parts };
}

export class PublishedRows {
  readonly #db: Database;
  readonly #indexUpdaters: IndexUpdater[];

  constructor(db: Database, indexUpdaters: IndexUpdater[]) {
    this.#db = db;
    this.#indexUpdaters = indexUpdaters;
  }

  head(): PublishedHead | undefined {
    const head = this.#db.get<{ head: string }>("SELECT head FROM published_head")?.head;
    return head && JSON.parse(head);
  }

  /** False, with nothing changed, if another process has moved it from `before` meanwhile. */
  moveHead(before: PublishedHead | undefined, head: PublishedHead): boolean {
    const sql = "INSERT INTO published_head (one, head) VALUES (1, ?) ON CONFLICT DO UPDATE SET head = excluded.head";
    const isAsRead = (): boolean => JSON.stringify(this.head()) === JSON.stringify(before);
    return this.#db.transaction(() => isAsRead() && this.#db.run(sql, JSON.stringify(head)) > 0);
  }

  ids(): string[] {
    return this.#db.all<{ id: string }>("SELECT id FROM published_ids").map(({ id }) => id);
  }

  /** Whether the branch has ever published anything, or the owner has. */
  isUsed(): boolean {
    const tables = ["published_files", "published_ids", "published_choices"];
    return !!this.#db.get(`${tables.map((table) => `SELECT 1 FROM ${table}`).join(" UNION ALL ")} LIMIT 1`);
  }

  blobs(): Map<string, string> {
    const rows = this.#db.all<PublishedFile>("SELECT path, blob FROM published_files");
    return new Map(rows.map(({ path, blob }) => [path, blob]));
  }

  problems(): PublishedProblem[] {
    const sql = "SELECT problems FROM published_files WHERE problems <> '[]' ORDER BY path";
    return this.#db.all<{ problems: string }>(sql).flatMap(({ problems }) => JSON.parse(problems));
  }

  /** The paths of the files that give no memory. */
  unusable(): string[] {
    return this.#db.all<PublishedFile>("SELECT path FROM published_files WHERE memory IS NULL").map(({ path }) => path);
  }

  /** The memory as it is served, in the form of a store's file. */
  content(path: string): Buffer | undefined {
    const sql = "SELECT served FROM published_files WHERE path = ? AND served IS NOT NULL";
    const served = this.#db.get<{ served: Uint8Array }>(sql, path)?.served;
    return served && Buffer.from(served);
  }

  /** The memory as its file has it, with the whole guard that it offers. */
  offered(doc: number): Memory | undefined {
    const memory = this.#db.get<{ memory: string }>("SELECT memory FROM published_files WHERE doc = ?", doc)?.memory;
    return memory && JSON.parse(memory);
  }

  /** The memories whose claims have not been read yet. Rules come last, since they are served meanwhile. */
  unanchored(): number[] {
    const sql = `SELECT doc FROM published_files p CROSS JOIN memories m USING (doc) WHERE NOT is_anchored
      ORDER BY m.kind = 'preference', m.created_ms DESC`;
    return this.#db.all<{ doc: number }>(sql).map(({ doc }) => doc);
  }

  choice(id: string): Choice {
    const row = this.#db.get<{ choice: string }>("SELECT choice FROM published_choices WHERE id = ?", id);
    return row ? JSON.parse(row.choice) : {};
  }

  hasAcceptedGuards(): boolean {
    return !!this.#db.get(`SELECT 1 FROM published_choices WHERE json_array_length(choice, '$.accepted') > 0
      UNION ALL SELECT 1 FROM memories WHERE guard IS NOT NULL AND replaced`);
  }

  /** Whether a file with this id stands in for the store's copy, once it is merged. */
  givesWay(id: string): boolean {
    const copy = this.#copy(id);
    return !copy || givesWay(copy, this.choice(id));
  }

  /** For `copy_sha256`. */
  hashOfCopy(id: string): string {
    return copyHash(this.#copy(id) as Copy);
  }

  /** As `moveHead`, with the files that differ there. */
  replace(before: PublishedHead | undefined, head: PublishedHead, { gone, files, ids }: Difference): boolean {
    const db = this.#db;
    return this.#write((updaters) => {
      if (!this.moveHead(before, head)) return false;
      const [rules, known, unserved] = [this.#ruleHashes(), this.ids(), this.#replacedRules()];
      const touched = new Set([
        ...known.filter((id) => !ids.has(id)),
        ...files.flatMap(({ memory }) => memory?.id ?? []),
      ]);
      db.run("DELETE FROM published_ids WHERE id NOT IN (SELECT value FROM json_each(?))", JSON.stringify([...ids]));
      for (const id of ids) if (db.run("INSERT OR IGNORE INTO published_ids VALUES (?)", id)) touched.add(id);
      for (const path of gone) {
        const old = db.get<{ id: string | null; doc: number | null }>(
          "SELECT * FROM published_files WHERE path = ?",
          path,
        );
        if (old?.id) touched.add(old.id);
        if (old?.doc) this.#withdraw(old.doc, updaters);
        db.run("DELETE FROM published_files WHERE path = ?", path);
      }
      for (const { path, blob, problems, memory } of files) {
        const sql =
          "INSERT INTO published_files (path, blob, problems, id, memory, is_anchored) VALUES (?, ?, ?, ?, ?, ?)";
        db.run(
          sql,
          path,
          blob,
          JSON.stringify(problems),
          memory?.id,
          memory && JSON.stringify(memory),
          Number(!memory),
        );
      }
      this.reconcile(touched, updaters);
      if (before) this.#noteNews(rules, unserved);
      return true;
    });
  }

  /** Anchors from a commit that is no longer the head are dropped, as its files may have been others. */
  setAnchors(commit: string, anchored: Memory[]): void {
    this.#write((updaters) => {
      if (this.head()?.commit !== commit) return;
      const sql =
        "UPDATE published_files SET memory = ?, is_anchored = 1 WHERE path = ? AND blob = ? AND NOT is_anchored";
      const saved = anchored.filter((one) => this.#db.run(sql, JSON.stringify(one), one.published?.file, one.rev));
      this.reconcile(new Set(saved.map(({ id }) => id)), updaters);
    });
  }

  /** Drops all text, for a purge. The store's copies stay as they are until the next read of the branch. */
  clear(): void {
    this.#write((updaters) => {
      for (const { doc } of this.#db.all<{ doc: number }>("SELECT doc FROM published_files WHERE doc IS NOT NULL"))
        this.#withdraw(doc, updaters);
      this.#db.exec("DELETE FROM published_files; DELETE FROM published_head");
    });
  }

  /** Gives the news once. */
  takeNews(): PublishedNews {
    const news = this.#news();
    if (Object.keys(news).length > 0) this.#db.run("UPDATE published_head SET news = NULL");
    return news;
  }

  /** Applies a `published.*` row, and returns the id to reconcile. */
  record({ extra: { id, batch: _, ...choice } }: RowDraft): string | undefined {
    if (!isMemoryId(id)) return undefined;
    const sum = JSON.stringify({ ...this.choice(id), ...choice });
    this.#db.run("INSERT OR REPLACE INTO published_choices VALUES (?, ?)", id, sum);
    const sql = "SELECT p.id FROM memories m CROSS JOIN published_files p USING (doc) WHERE m.id = ?";
    return this.#db.get<{ id: string }>(sql, id)?.id ?? id;
  }

  /** Settles, for each id, which of the store's copy and the files with that id are served. */
  reconcile(ids: Set<string>, updaters: Updaters): void {
    const db = this.#db;
    for (const id of ids) {
      // Two files can still have one id where the history is cut off.
      const sql = "SELECT * FROM published_files WHERE id = ? ORDER BY instr(path, ?) = 0, length(path), path";
      const files = db.all<{ path: string; memory: string; doc: number | null }>(sql, id, id.slice(4));
      const copy = this.#copy(id);
      const isFree = !copy || givesWay(copy, this.choice(id));
      const isKnown = files.length > 0 || db.get("SELECT 1 FROM published_ids WHERE id = ?", id);
      if (copy) db.run("UPDATE memories SET replaced = ? WHERE doc = ?", Number(isFree && !!isKnown), copy.doc);
      for (const [at, { path, memory, doc }] of files.entries()) {
        if (doc) this.#withdraw(doc, updaters);
        const offered: Memory = { ...JSON.parse(memory), id: isFree && at === 0 ? id : idOfPath(path) };
        const served = copy?.purged ? [null, null] : this.#serve(offered, doc, updaters);
        db.run("UPDATE published_files SET doc = ?, served = ? WHERE path = ?", ...served, path);
      }
    }
  }

  #serve(offered: Memory, known: number | null, updaters: Updaters): [number, Buffer] {
    const { id, kind, agent, origin, audience, published, body, created_at, paths } = offered;
    const choice = withConsentOf(this.#copy(id), this.choice(id));
    const { guard, proposed_guard } = consentedGuard(offered.guard, choice);
    const status = choice.muted ? "forgotten" : "active";
    const memory: Memory = { ...offered, status, guard, ...(proposed_guard && { extra: { proposed_guard } }) };
    const content = renderPublished(memory);
    // Reading the claims changes nothing that the owner could have been shown.
    const hash = sha256Hex(JSON.stringify([id, offered.rev, choice]));
    const doc = this.#db.insert(
      `INSERT INTO memories (doc, id, path, text_hash, kind, status, agent, origin, audience, created_ms, restricted,
       published, paths, guard, proposed_guard, tags, author) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?)`,
      ...[
        known,
        id,
        published?.file,
        textHash(body),
        kind,
        status,
        agent,
        origin,
        audience,
        Date.parse(created_at),
        hash,
      ],
      ...[paths, guard, proposed_guard].map((part) => (part && !choice.muted ? JSON.stringify(part) : null)),
      ...[JSON.stringify(memory.tags), nameWords(authorOf(memory))],
    );
    if (!choice.muted) for (const updater of updaters) updater.add(doc, memory);
    return [doc, content];
  }

  #copy(id: string): Copy | undefined {
    return this.#db.get("SELECT * FROM memories WHERE id = ? AND published IS NULL", id);
  }

  #withdraw(doc: number, updaters: Updaters): void {
    for (const updater of updaters) updater.remove(doc);
    this.#db.run("DELETE FROM memories WHERE doc = ?", doc);
  }

  #write<Result>(work: (updaters: Updaters) => Result): Result {
    return this.#db.transaction(() => {
      const updaters = this.#indexUpdaters.map((updater) => updater.begin(this.#db));
      const result = work(updaters);
      for (const updater of updaters) updater.finish();
      // A server keeps what it has worked out from the catalog until this or the ledger moves.
      this.#db.run("UPDATE published_head SET version = random() >> 16");
      return result;
    });
  }

  #ruleHashes(): Map<string, string> {
    const sql = `SELECT p.path, blob FROM published_files p CROSS JOIN memories m USING (doc)
      WHERE kind = 'preference' AND status = 'active'`;
    return new Map(this.#db.all<PublishedFile>(sql).map(({ path, blob }) => [path, blob]));
  }

  #news(): PublishedNews {
    return JSON.parse(this.#db.get<{ news: string | null }>("SELECT news FROM published_head")?.news ?? "{}");
  }

  /** The store's own rules that have given way, and for each whether a file stands in for it. */
  #replacedRules(): Map<string, boolean> {
    const sql = `SELECT id, (SELECT count(*) FROM published_files p WHERE p.id = m.id) AS files FROM published_ids
      CROSS JOIN memories m USING (id) WHERE replaced AND kind = 'preference' AND status = 'active'`;
    return new Map(this.#db.all<{ id: string; files: number }>(sql).map(({ id, files }) => [id, files > 0]));
  }

  #noteNews(before: Map<string, string>, replaced: Map<string, boolean>): void {
    const [news, now] = [this.#news(), this.#ruleHashes()];
    // A file that came and went between two fetches was never served here, but it retires the store's copy.
    for (const [id, hasFile] of this.#replacedRules()) if (!hasFile && !replaced.has(id)) news[id] = "retired";
    for (const path of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(path) !== now.get(path))
        news[path] = !now.has(path) ? "retired" : before.has(path) ? "changed" : "added";
    }
    for (const path of this.unusable()) if (before.has(path)) news[path] = "broken";
    this.#db.run("UPDATE published_head SET news = ?", JSON.stringify(news));
  }
}
