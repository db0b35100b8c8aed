// Forgets, unshares and purges memories on the hub: who may do so, and which copies and candidates go too.
import type { Decision, Removal, RemovalChange, SharedUnit } from "../../model/hub/messages.ts";
import { Passages } from "../../store/erasure/index.ts";
import { unpack } from "./content.ts";
import { hasText, type LogWriter } from "./log-writer.ts";
import { hasSayOver, isUnderReview } from "./members.ts";

const SCAN_ROWS = 200;

/** Orders the states by how far a memory has been removed. */
const DEPTH = { active: 0, candidate: 0, superseded: 0, forgotten: 1, unshared: 2, purged: 3 };
const DEPTH_OF = { forget: DEPTH.forgotten, unshare: DEPTH.unshared, purge: DEPTH.purged };

function decide(log: LogWriter, { op, id, base }: RemovalChange): Decision {
  const known = log.row(id);
  if (!known || DEPTH[known.state] >= DEPTH_OF[op]) return { outcome: "unchanged" };
  // Any writer outside review may forget, since that can be undone on any machine that had the memory.
  if (!hasSayOver(log.member, known) && (op !== "forget" || isUnderReview(log.member))) {
    return {
      outcome: "refused",
      reason: `It was shared by ${known.owner}, so only its author or a curator may ${op} it.`,
    };
  }
  // Taking text back must not wait on what others did meanwhile. Forgetting is an opinion, and may be out of date.
  if (op === "forget" && known.version !== base) return { outcome: "behind" };
  return { outcome: "published" };
}

async function deleteQuoting(
  { sql, member }: LogWriter,
  { table, key, column }: Record<"table" | "key" | "column", string>,
  quotes: (value: string) => boolean,
): Promise<void> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows: { key: string; value: string }[] = await sql.rows(
      `SELECT ${key} AS key, ${column} AS value FROM ${table}
       WHERE project = $1 AND ${key} > $2 AND ${column} IS NOT NULL ORDER BY ${key} LIMIT ${SCAN_ROWS}`,
      member.project,
      after,
    );
    const keys = rows.filter(({ value }) => quotes(value)).map((row) => row.key);
    if (keys.length > 0)
      await sql.rows(`DELETE FROM ${table} WHERE project = $1 AND ${key} = ANY($2::text[])`, member.project, keys);
    after = rows[SCAN_ROWS - 1]?.key;
  }
}

/** Removes what else holds the text, or tells of it. Another member's candidate is left for a curator to judge. */
async function eraseTraces(log: LogWriter, ids: string[]): Promise<void> {
  const { sql, member } = log;
  const bodies: string[] = [];
  for (const id of ids) {
    const content = await log.content(id);
    if (content) bodies.push(unpack(content).memory.body);
  }
  const hashes = ids.flatMap((id) => log.row(id)?.text_hash ?? []);
  await sql.rows(
    `WITH verdicts AS (DELETE FROM verdicts WHERE project = $1 AND memory_id = ANY($2::text[])),
       usage AS (DELETE FROM usage WHERE project = $1 AND memory_id = ANY($2::text[])),
       citations AS (DELETE FROM citations WHERE project = $1 AND memory_id = ANY($2::text[]))
     DELETE FROM candidates WHERE project = $1 AND (conflict_of = ANY($2::text[]) OR (text_hash = ANY($3::text[]) AND (sender = $4 OR $5)))`,
    member.project,
    ids,
    hashes,
    member.name,
    member.role === "curator",
  );
  if (bodies.length === 0) return;
  const passages = new Passages(bodies);
  const quotes = (text: string): boolean => passages.foundIn(text).length > 0;
  await deleteQuoting(log, { table: "candidates", key: "name", column: "content" }, (content) => {
    const { author, memory } = unpack(content);
    return hasSayOver(member, { owner: author }) && quotes(memory.body);
  });
  await deleteQuoting(log, { table: "map_units", key: "fingerprint", column: "unit" }, (unit) =>
    quotes((JSON.parse(unit) as SharedUnit).lines.join("\n")),
  );
}

/** A conflict's copy is the same memory in other words, and so is a copy of that. */
async function copiesOf(log: LogWriter, ids: string[]): Promise<string[]> {
  const rows = await log.sql.rows<{ id: string }>(
    `WITH RECURSIVE family AS (
       SELECT unnest($2::text[]) COLLATE "C" AS id
       UNION SELECT m.id FROM memories m JOIN family ON m.project = $1 AND m.conflict_of = family.id
     ) SELECT id FROM family WHERE id <> ALL($2::text[])`,
    log.member.project,
    ids,
  );
  const copies = rows.map(({ id }) => id);
  await log.load(copies);
  return copies;
}

export async function planRemoval(log: LogWriter, requests: RemovalChange[]): Promise<Map<string, Decision>> {
  const decisions = new Map(requests.map((request) => [request.id, decide(log, request)]));
  if (requests.length === 0) return decisions;
  const { sql, member } = log;
  const withOutcome = (outcome: Decision["outcome"], op: Removal): string[] =>
    requests.flatMap(({ id, op: asked }) => (asked === op && decisions.get(id)?.outcome === outcome ? id : []));

  for (const op of ["purge", "unshare"] as const) {
    const named = withOutcome("published", op);
    if (named.length === 0) continue;
    const copies = (await copiesOf(log, named)).filter((id) => op === "purge" || hasText(log.row(id)));
    const ids = [...named, ...copies].filter((id) => log.row(id)?.state !== "purged");
    if (op === "purge") await eraseTraces(log, ids);
    for (const id of ids) log.remove(op, id);
    for (const id of copies) if (decisions.get(id)?.outcome === "refused") decisions.set(id, { outcome: "unchanged" });
    await sql.rows("DELETE FROM candidates WHERE project = $1 AND id = ANY($2::text[])", member.project, ids);
  }
  for (const id of withOutcome("published", "forget")) if (hasText(log.row(id))) log.remove("forget", id);

  // Whatever else was decided, senders take back their own proposals.
  await sql.rows(
    "DELETE FROM candidates WHERE project = $1 AND id = ANY($2::text[]) AND (sender = $3 OR (base = 0 AND $4))",
    member.project,
    requests.map(({ id }) => id),
    member.name,
    member.role === "curator",
  );
  return decisions;
}
