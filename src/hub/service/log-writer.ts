// The only writer of a project's log on the hub: it appends entries and updates the memories in one transaction.
import { pushLeaf } from "../../ledger/merkle.ts";
import type { Entry, Removal, SharedMemory } from "../../model/hub/messages.ts";
import { newRevision } from "../../store/index.ts";
import { keyHash, type PackedMemory, pack, unpack } from "./content.ts";
import type { Member } from "./members.ts";
import { asLines, columns, fromLines, type HubDatabase, type Sql } from "./sql.ts";

const STATE_AFTER = { forget: "forgotten", unshare: "unshared", purge: "purged" } as const;

export interface MemoryRow {
  id: string;
  /** The seq of its latest entry. */
  version: number;
  state: SharedMemory["status"] | (typeof STATE_AFTER)[Removal];
  rev: string | null;
  /** Who first published it. */
  owner: string;
  text_hash: string | null;
  conflict_of: string | null;
}

interface WrittenRow extends MemoryRow {
  key_hash: string | null;
  is_anchored: boolean;
  content: string | null;
}

export const hasText = (row: MemoryRow | undefined): row is MemoryRow => Boolean(row?.rev);

const NO_TEXT = { rev: null, key_hash: null, is_anchored: false, content: null };
const FIELDS = ["id", "version", "state", "rev", "owner", "text_hash", "conflict_of"] as const;

/** Appends to a project's log and keeps its memories in step. It exists only while the project is locked. */
export class LogWriter {
  readonly sql: Sql;
  readonly member: Member;
  readonly #at = new Date().toISOString();
  readonly #known = new Map<string, MemoryRow>();
  readonly #written = new Map<string, WrittenRow>();
  readonly #entries: { seq: number; memory_id: string; entry: string; peak: string }[] = [];

  private constructor(sql: Sql, member: Member) {
    this.sql = sql;
    this.member = member;
  }

  /**
   * The project's row stays locked until the commit, so entries become visible in the order of their numbers,
   * and a reader who has seen one has missed none before it.
   */
  static run<Result>(
    database: HubDatabase,
    member: Member,
    work: (log: LogWriter) => Promise<Result>,
  ): Promise<Result> {
    return database.transaction(async (sql) => {
      const [now] = await sql.rows<Partial<Member>>(
        "SELECT log_size, peaks, requires_review FROM projects WHERE id = $1 FOR NO KEY UPDATE",
        member.project,
      );
      const log = new LogWriter(sql, { ...member, ...now });
      const result = await work(log);
      await log.#save();
      return result;
    });
  }

  /** Loads these memories, so that `row` can return them. */
  async load(ids: string[]): Promise<void> {
    // One lookup for each id, whatever the planner believes about a table that is growing fast.
    const rows = await this.sql.rows<MemoryRow>(
      `SELECT m.* FROM unnest($2::text[]) AS wanted,
         LATERAL (SELECT ${FIELDS} FROM memories WHERE project = $1 AND id = wanted LIMIT 1) m`,
      this.member.project,
      ids,
    );
    for (const row of rows) this.#known.set(row.id, row);
  }

  row(id: string): MemoryRow | undefined {
    return this.#written.get(id) ?? this.#known.get(id);
  }

  async content(id: string): Promise<string | undefined> {
    const written = this.#written.get(id);
    const statement = "SELECT content FROM memories WHERE project = $1 AND id = $2";
    const [row] = written ? [written] : await this.sql.rows<WrittenRow>(statement, this.member.project, id);
    return row?.content ?? undefined;
  }

  put({ memory, author, content, hash, text_hash }: PackedMemory): void {
    const { id, rev, key, status, anchors, conflict_of = null } = memory;
    const version = this.#append({ op: "put", id, rev, hash });
    this.#written.set(id, {
      id,
      version,
      state: status,
      rev,
      owner: this.row(id)?.owner ?? memory.owner ?? author,
      text_hash,
      conflict_of,
      key_hash: key === undefined ? null : keyHash(key),
      is_anchored: anchors.length > 0,
      content,
    });
  }

  /** Publishes a new revision, or returns false if the memory has no text. `author` is whoever gave it new words. */
  async revise(id: string, changes: Partial<SharedMemory>, author?: string): Promise<boolean> {
    const content = await this.content(id);
    if (!content) return false;
    const { memory, author: before } = unpack(content);
    this.put(pack({ ...memory, ...changes, rev: newRevision(), parents: [memory.rev] }, author ?? before));
    return true;
  }

  /** The text goes at once. Short of a purge its hash stays, so that capture does not propose it again. */
  remove(op: Removal, id: string, author = this.member.name): void {
    const { owner = author, text_hash = null, conflict_of = null } = this.row(id) ?? {};
    const version = this.#append({ op, id, rev: null, hash: null });
    const kept = { owner, conflict_of, text_hash: op === "purge" ? null : text_hash };
    this.#written.set(id, { id, version, state: STATE_AFTER[op], ...kept, ...NO_TEXT });
  }

  #append({ op, id, rev, hash }: Pick<Entry, "op" | "id" | "rev" | "hash">): number {
    const { peaks, name, log_size } = this.member;
    const seq = log_size + this.#entries.length + 1;
    const entry = JSON.stringify({ seq, op, id, rev, hash, by: name, at: this.#at } satisfies Entry);
    pushLeaf(peaks, seq, Buffer.from(entry));
    this.#entries.push({ seq, memory_id: id, entry, peak: peaks.at(-1) as string });
    return seq;
  }

  async #save(): Promise<void> {
    if (this.#entries.length === 0) return;
    const { project, peaks, log_size } = this.member;
    const written = [...this.#written.values()];
    const changing = [...FIELDS.slice(1), "key_hash", "is_anchored", "content"];
    await this.sql.rows(
      `WITH moved AS (UPDATE projects SET log_size = $2, peaks = $3 WHERE id = $1),
         logged AS (
           INSERT INTO log (project, seq, memory_id, entry, peak)
           SELECT $1, * FROM unnest($4::int[], $5::text[], ${fromLines("$7")}, $6::text[])
         )
       INSERT INTO memories (project, id, ${changing})
       SELECT $1, * FROM unnest($8::text[], $9::int[], $10::text[], $11::text[], $12::text[], $13::text[], $14::text[],
         $15::text[], $16::bool[], ${fromLines("$17")})
       ON CONFLICT (project, id) DO UPDATE SET ${changing.map((field) => `${field} = excluded.${field}`)}`,
      project,
      log_size + this.#entries.length,
      peaks,
      ...columns(this.#entries, "seq", "memory_id", "peak"),
      asLines(this.#entries.map(({ entry }) => entry)),
      ...columns(written, ...FIELDS, "key_hash", "is_anchored"),
      asLines(written.map(({ content }) => content)),
    );
  }
}
