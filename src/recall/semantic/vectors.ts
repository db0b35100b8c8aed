import type { Database } from "../../platform/sqlite/database.ts";
import {
  type Catalog,
  DOC,
  EVERYTHING,
  type IndexUpdater,
  type MemoryEntry,
  type Scope,
  type SqlFragment,
  selectMemories,
} from "../../store/index.ts";

/** How many vectors are compared in full, after their signs have chosen them. */
const SHORTLIST = 1000;

/** A vector leaves with its memory, whether or not a model is installed. It arrives later, from `saveVectors`. */
export const vectorIndex: IndexUpdater = {
  tables: [
    {
      name: "vectors",
      columns: ["doc INTEGER PRIMARY KEY", "model TEXT", "signs BLOB", "bytes BLOB"],
      // A search reads only this index, which is an eighth of the table.
      indexes: { vector_signs: "(model, signs)" },
    },
  ],

  begin: (db) => ({
    add() {},
    remove: (doc) => void db.run("DELETE FROM vectors WHERE doc = ?", doc),
    finish() {},
  }),
};

/** One byte for each dimension. */
export function quantise(vector: Float32Array): Buffer {
  const scale = 127 / Math.max(...vector.map(Math.abs));
  return Buffer.from(Int8Array.from(vector, (value) => Math.round(value * scale)).buffer);
}

const SIGNS_OF = "vec_quantize_binary(vec_int8(?))";

/** Leaves out a memory that was changed or purged while its vector was being made. */
export function saveVectors(catalog: Catalog, model: string, made: { entry: MemoryEntry; bytes: Buffer }[]): number {
  const sql = `INSERT OR REPLACE INTO vectors VALUES (?, ?, ${SIGNS_OF}, ?)`;
  return catalog.db.transaction(() => {
    const current = made.filter(
      ({ entry: { doc, hash } }) => catalog.memory(EVERYTHING, { doc, status: "active" })?.hash === hash,
    );
    for (const { entry, bytes } of current) catalog.db.run(sql, entry.doc, model, bytes, bytes);
    return current.length;
  });
}

export const vectorCount = (db: Database, model: string): number =>
  db.get<{ count: number }>("SELECT count(*) AS count FROM vectors WHERE model = ?", model)?.count ?? 0;

/** A condition for the catalog's `ifActive`. */
export const hasNoVector = (model: string): SqlFragment => ({
  sql: `NOT EXISTS (SELECT 1 FROM vectors v WHERE v.doc = ${DOC} AND v.model = ?)`,
  values: [model],
});

/** The cosine to `query` of each of these memories that has a vector. */
export function similarities(db: Database, model: string, query: Buffer, docs: number[]): Map<number, number> {
  const sql = `SELECT doc, 1 - vec_distance_cosine(vec_int8(bytes), vec_int8(?)) AS cosine
    FROM json_each(?) CROSS JOIN vectors ON doc = value WHERE +model = ?`;
  const rows = db.all<{ doc: number; cosine: number }>(sql, query, JSON.stringify(docs), model);
  return new Map(rows.map(({ doc, cosine }) => [doc, cosine]));
}

function shortlist(db: Database, model: string, query: Buffer, scope: Scope): number[] {
  const inScope = selectMemories(scope);
  const isInScope = `EXISTS (SELECT 1 FROM (${inScope.sql}) m WHERE m.doc = v.doc)`;
  const closest = (condition: string): string => `SELECT doc FROM vectors v WHERE model = ? AND ${condition}
    ORDER BY vec_distance_hamming(vec_bit(signs), ${SIGNS_OF}) LIMIT ${SHORTLIST}`;
  const docs = (sql: string, ...values: unknown[]): number[] =>
    db.all<{ doc: number }>(sql, ...values).map(({ doc }) => doc);
  // Testing every vector's scope costs more than the distances, so that is done only where few are in scope.
  const found = docs(`SELECT doc FROM (${closest("1")}) v WHERE ${isInScope}`, model, query, ...inScope.values);
  return found.length >= SHORTLIST / 4 ? found : docs(closest(isInScope), model, ...inScope.values, query);
}

/** The memories in scope that are closest to `query`, closest first. */
export function nearest(db: Database, model: string, query: Buffer, scope: Scope): [doc: number, cosine: number][] {
  return [...similarities(db, model, query, shortlist(db, model, query, scope))].sort(([, a], [, b]) => b - a);
}
