import type { Decision } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Sealed } from "./content.ts";
import type { LogWriter } from "./log-writer.ts";
import { columns } from "./sql.ts";

export interface Put {
  op: "put";
  id: string;
  base: number;
  sealed: Sealed;
  redacted: string[];
}

/** A text that the project has met: published, waiting, rejected or forgotten. */
interface Met {
  text_hash: string;
  id: string;
  rev: string | null;
  is_waiting: boolean;
}

const MET = `
  SELECT text_hash, id, rev, content IS NOT NULL AS is_waiting FROM candidates
  WHERE project = $1 AND text_hash = ANY($2::text[])
  UNION ALL SELECT text_hash, id, NULL, false FROM memories WHERE project = $1 AND text_hash = ANY($2::text[])`;

/** Takes in one batch's candidates. */
export class ReviewQueue {
  readonly #log: LogWriter;
  readonly #met = new Map<string, Met[]>();
  readonly #held: Put[] = [];
  readonly #replacing: Put[] = [];
  /** The ids of new memories that wait in another member's name. */
  #others = new Set<string>();
  #places = 0;

  private constructor(log: LogWriter) {
    this.#log = log;
  }

  static async open(log: LogWriter, puts: Put[]): Promise<ReviewQueue> {
    const room = new ReviewQueue(log);
    if (puts.length === 0) return room;
    const { sql, member } = log;
    const hashes = puts.map(({ sealed }) => sealed.text_hash);
    for (const met of await sql.rows<Met>(MET, member.project, hashes)) room.#meet(met);
    const statement = "SELECT count(*)::int AS taken FROM candidates WHERE project = $1 AND content IS NOT NULL";
    const [{ taken } = { taken: 0 }] = await sql.rows<{ taken: number }>(statement, member.project);
    room.#places = LIMITS.hubCandidates - taken;
    const others = await sql.rows<{ name: string }>(
      "SELECT name FROM candidates WHERE project = $1 AND name = ANY($2::text[]) AND sender <> $3 AND content IS NOT NULL",
      member.project,
      puts.map(({ id }) => id),
      member.name,
    );
    room.#others = new Set(others.map(({ name }) => name));
    return room;
  }

  hold(put: Put): Decision {
    const { memory, text_hash } = put.sealed;
    const met = this.#met.get(text_hash) ?? [];
    const same = met.find(({ id, rev }) => id === put.id && rev === memory.rev);
    if (same) return { outcome: same.is_waiting ? "held" : "unchanged" };
    // Accepting its successor is what supersedes it.
    if (memory.status === "superseded") return { outcome: "unchanged" };
    // Many runners learn the same thing, and a curator should judge it once.
    if (put.base === 0 && met.some(({ id }) => id !== put.id)) {
      const reason = "Its text is published or waiting already, or was turned down before.";
      return { outcome: "unchanged", ...(memory.origin !== "captured" && { reason }) };
    }
    if (put.base === 0 && this.#others.has(put.id)) {
      if (met.some(({ id }) => id === put.id)) return { outcome: "unchanged" };
      return { outcome: "refused", reason: "Another member's version of it is waiting for a curator." };
    }
    if (this.#places-- <= 0) {
      const reason = `${LIMITS.hubCandidates} candidates are waiting already. A curator must run \`kedge inbox --hub\`.`;
      return { outcome: "refused", reason };
    }
    this.#meet({ text_hash, id: put.id, rev: memory.rev, is_waiting: true });
    this.#held.push(put);
    this.withdrawEarlier(put);
    return { outcome: "held" };
  }

  /** What the same machine proposed before is overtaken. Another machine's edit is not. */
  withdrawEarlier(put: Put): void {
    this.#replacing.push(put);
  }

  async save(): Promise<void> {
    const { sql, member } = this.#log;
    const earlier = this.#replacing.flatMap(({ id, base, sealed: { memory } }) =>
      base === 0 ? id : memory.parents.map((rev) => `${id}@${rev}`),
    );
    if (earlier.length > 0) {
      // Under review, one writer must not be able to withdraw another's proposal.
      const statement = "DELETE FROM candidates WHERE project = $1 AND name = ANY($2::text[]) AND sender = $3";
      await sql.rows(statement, member.project, earlier, member.name);
    }
    if (this.#held.length === 0) return;
    const rows = this.#held.map(({ id, base, sealed }) => {
      const { rev, conflict_of = null } = sealed.memory;
      return { ...sealed, name: base === 0 ? id : `${id}@${rev}`, id, rev, base, conflict_of };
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

  #meet(met: Met): void {
    this.#met.set(met.text_hash, [...(this.#met.get(met.text_hash) ?? []), met]);
  }
}
