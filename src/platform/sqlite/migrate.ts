// Brings a database up to its schema by adding what it lacks, and refuses one that a newer Kedge wrote.
import { KedgeError } from "../../model/errors.ts";
import type { Database } from "./database.ts";

export interface Table {
  name: string;
  /** Column definitions. One that is added in a later release needs a default. */
  columns: string[];
  /** Table constraints, or the options of a full-text table. */
  constraints?: string[];
  using?: "fts5";
  withoutRowid?: boolean;
  /** Indexed expressions by index name. */
  indexes?: Record<string, string>;
}

export interface Schema {
  name: string;
  version: number;
  tables: Table[];
  /** A derived database is emptied instead of altered, because a new column needs its values too. */
  derived?: boolean;
}

interface Step {
  sql: string;
  note: string;
}

const columnName = (definition: string): string => definition.split(" ", 1)[0] ?? "";

function createTable({ name, columns, constraints = [], using, withoutRowid }: Table): string {
  const parts = [...columns, ...constraints].join(", ");
  if (using) return `CREATE VIRTUAL TABLE ${name} USING ${using}(${parts})`;
  return `CREATE TABLE ${name} (${parts})${withoutRowid ? " WITHOUT ROWID" : ""}`;
}

/** Every table, index and `table.column` that is really there. */
function inspect(db: Database): Set<string> {
  const rows = db.all<{ name: string; columns: string | null }>(
    "SELECT s.name, (SELECT group_concat(name, ' ') FROM pragma_table_info(s.name)) AS columns FROM sqlite_schema s",
  );
  return new Set(
    rows.flatMap(({ name, columns }) => [name, ...(columns?.split(" ") ?? []).map((c) => `${name}.${c}`)]),
  );
}

function missingParts(schema: Schema, present: Set<string>): Step[] {
  return schema.tables.flatMap((table) => {
    const columns = table.columns.filter((column) => !present.has(`${table.name}.${columnName(column)}`));
    const steps = present.has(table.name)
      ? columns.map((column) => ({
          sql: `ALTER TABLE ${table.name} ADD COLUMN ${column}`,
          note: `added column ${table.name}.${columnName(column)}`,
        }))
      : [{ sql: createTable(table), note: `created table ${table.name}` }];
    for (const [index, on] of Object.entries(table.indexes ?? {})) {
      if (present.has(index)) continue;
      steps.push({ sql: `CREATE INDEX ${index} ON ${table.name} ${on}`, note: `created index ${index}` });
    }
    return steps;
  });
}

export function tooNew(what: string, found: number, known: number): KedgeError {
  const message = `This store's ${what} is at version ${found}, from a newer Kedge; this one knows version ${known}.`;
  return new KedgeError("STORE_TOO_NEW", message, "Upgrade Kedge. Nothing was changed.");
}

/** The database's version mark, which serves only to refuse what is newer than us. */
export function checkVersion(db: Database, schema: Schema): number {
  const version = db.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  if (version > schema.version) throw tooNew(`${schema.name} database`, version, schema.version);
  return version;
}

export function emptyDerived(db: Database, schema: Schema): void {
  for (const { name } of schema.tables) db.exec(`DROP TABLE IF EXISTS ${name}`);
  for (const { sql } of missingParts(schema, new Set())) db.exec(sql);
}

/** Whether every table and index was made by the very statement that would make it now. That is quick to tell. */
function isAsCreated(db: Database, schema: Schema): boolean {
  const made = db.get<{ sql: string | null }>("SELECT group_concat(sql, ';') AS sql FROM sqlite_schema")?.sql;
  const statements = new Set(made?.split(";"));
  return missingParts(schema, new Set()).every(({ sql }) => statements.has(sql));
}

/** Makes the database match the schema, judged by what it holds. Logs each change. */
export function migrate(db: Database, schema: Schema, log?: (message: string) => void): void {
  const pending = (): Step[] => {
    const version = checkVersion(db, schema);
    const steps = isAsCreated(db, schema) ? [] : missingParts(schema, inspect(db));
    const mark = { sql: `PRAGMA user_version = ${schema.version}`, note: `raised the version from ${version}` };
    return version < schema.version ? [...steps, mark] : steps;
  };
  if (pending().length === 0) return;

  const notes = db.transaction(() => {
    // Asked again, because another process may have migrated while we waited.
    const steps = pending();
    const isNew = inspect(db).size === 0;
    if (schema.derived && steps.length > 0) {
      emptyDerived(db, schema);
      db.exec(`PRAGMA user_version = ${schema.version}`);
    } else {
      for (const { sql } of steps) db.exec(sql);
    }
    return isNew ? ["created"] : steps.map(({ note }) => note);
  });
  for (const note of notes) log?.(`migration: ${schema.name} database, schema version ${schema.version}: ${note}`);
}
