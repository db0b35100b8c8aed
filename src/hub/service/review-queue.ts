// Queues the changes that must wait for a curator, and turns away those that repeat a text the project already knows.
import type { Decision } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import type { PackedMemory } from "./content.ts";
import type { LogWriter } from "./log-writer.ts";
import { columns } from "./sql.ts";

export interface Put {
  op: "put";
  id: string;
  base: number;
  packed: PackedMemory;
  redacted: string[];
}

/** A text that the project already knows: published, waiting, rejected or forgotten. */
interface KnownText {
  text_hash: string;
  id: string;
  rev: string | null;
  is_waiting: boolean;
}

const KNOWN_TEXTS = `
  SELECT text_hash, id, rev, content IS NOT NULL AS is_waiting FROM candidates
  WHERE project = $1 AND text_hash = ANY($2::text[])
  UNION ALL SELECT text_hash, id, NULL, false FROM memories WHERE project = $1 AND text_hash = ANY($2::text[])`;

/** Takes in one batch's candidates. */
export class ReviewQueue {
  readonly #log: LogWriter;
  readonly #known = new Map<string, KnownText[]>();
  readonly #held: Put[] = [];
  readonly #replacing: Put[] = [];
  /** The ids of new memories that wait in another member's name. */
  #others = new Set<string>();
  #freeSlots = 0;

  private constructor(log: LogWriter) {
    this.#log = log;
  }

  static async open(log: LogWriter, puts: Put[]): Promise<ReviewQueue> {
    const queue = new ReviewQueue(log);
    if (puts.length === 0) return queue;
    const { sql, member } = log;
    const hashes = puts.map(({ packed }) => packed.text_hash);
    for (const known of await sql.rows<KnownText>(KNOWN_TEXTS, member.project, hashes)) queue.#addKnown(known);
    const statement = "SELECT count(*)::int AS taken FROM candidates WHERE project = $1 AND content IS NOT NULL";
    const [{ taken } = { taken: 0 }] = await sql.rows<{ taken: number }>(statement, member.project);
    queue.#freeSlots = LIMITS.hubCandidates - taken;
    const others = await sql.rows<{ name: string }>(
      "SELECT name FROM candidates WHERE project = $1 AND name = ANY($2::text[]) AND sender <> $3 AND content IS NOT NULL",
      member.project,
      puts.map(({ id }) => id),
      member.name,
    );
    queue.#others = new Set(others.map(({ name }) => name));
    return queue;
  }

  hold(put: Put): Decision {
    const { memory, text_hash } = put.packed;
    const known = this.#known.get(text_hash) ?? [];
    const same = known.find(({ id, rev }) => id === put.id && rev === memory.rev);
    if (same) return { outcome: same.is_waiting ? "held" : "unchanged" };
    // A superseded memory needs no review of its own: accepting its successor is what supersedes it.
    if (memory.status === "superseded") return { outcome: "unchanged" };
    // Many runners learn the same thing, and a curator should judge it once.
    if (put.base === 0 && known.some(({ id }) => id !== put.id)) {
      const reason = "Its text is published or waiting already, or was turned down before.";
      return { outcome: "unchanged", ...(memory.origin !== "captured" && { reason }) };
    }
    if (put.base === 0 && this.#others.has(put.id)) {
      if (known.some(({ id }) => id === put.id)) return { outcome: "unchanged" };
      return { outcome: "refused", reason: "Another member's version of it is waiting for a curator." };
    }
    if (this.#freeSlots-- <= 0) {
      const reason = `${LIMITS.hubCandidates} candidates are waiting already. A curator must run \`kedge inbox --hub\`.`;
      return { outcome: "refused", reason };
    }
    this.#addKnown({ text_hash, id: put.id, rev: memory.rev, is_waiting: true });
    this.#held.push(put);
    this.withdrawEarlier(put);
    return { outcome: "held" };
  }

  /** Drops, on `save`, the sender's earlier proposal for this memory. Another machine's edit stays. */
  withdrawEarlier(put: Put): void {
    this.#replacing.push(put);
  }

  async save(): Promise<void> {
    const { sql, member } = this.#log;
    const earlier = this.#replacing.flatMap(({ id, base, packed: { memory } }) =>
      base === 0 ? id : memory.parents.map((rev) => `${id}@${rev}`),
    );
    if (earlier.length > 0) {
      // Under review, one writer must not be able to withdraw another's proposal.
      const statement = "DELETE FROM candidates WHERE project = $1 AND name = ANY($2::text[]) AND sender = $3";
      await sql.rows(statement, member.project, earlier, member.name);
    }
    if (this.#held.length === 0) return;
    const rows = this.#held.map(({ id, base, packed }) => {
      const { rev, conflict_of = null } = packed.memory;
      return { ...packed, name: base === 0 ? id : `${id}@${rev}`, id, rev, base, conflict_of };
    });
    await sql.rows(
      `INSERT INTO candidates (project, sender, name, id, rev, base, text_hash, conflict_of, content)
       SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::int[], $7::text[], $8::text[], $9::text[])
       ON CONFLICT (project, name) DO UPDATE SET (sender, rev, text_hash, conflict_of, content, created_at) =
         (excluded.sender, excluded.rev, excluded.text_hash, excluded.conflict_of, excluded.content, now())`,
      member.project,
      member.name,
      ...columns(rows, "name", "id", "rev", "base", "text_hash", "conflict_of", "content"),
    );
  }

  #addKnown(known: KnownText): void {
    this.#known.set(known.text_hash, [...(this.#known.get(known.text_hash) ?? []), known]);
  }
}
