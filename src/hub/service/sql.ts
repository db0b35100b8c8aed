/** The one way in which the hub talks to PostgreSQL and to PGlite, so that both run the same statements. */
export interface Sql {
  rows<Row>(statement: string, ...values: unknown[]): Promise<Row[]>;
  /** Several statements, without values. */
  script(statements: string): Promise<void>;
}

export interface HubDatabase extends Sql {
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Takes deleted text out of the database's files, where the hub owns those. */
  eraseDeleted?(): Promise<void>;
  close(): Promise<void>;
}

/** Rows as one array for each field, which `unnest` turns back into rows within a single statement. */
export function columns<Row>(rows: Row[], ...fields: (keyof Row)[]): unknown[][] {
  return fields.map((field) => rows.map((row) => row[field]));
}

/** A column of JSON as one text. An array would need every quote escaped, which is slow while the project is locked. */
export const asLines = (values: (string | null)[]): string => values.join("\n");

/**
 * SQL that splits `asLines` into an array. Where that comes out short, as for a single null, `unnest` fills in nulls.
 */
export const fromLines = (parameter: string): string => `string_to_array(${parameter}::text, chr(10), '')`;
