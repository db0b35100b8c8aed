/** The one way in which the hub talks to PostgreSQL and to PGlite, so that both run the same statements. */
export interface Sql {
  rows<Row>(statement: string, ...values: unknown[]): Promise<Row[]>;
  /** Several statements, without values. */
  script(statements: string): Promise<void>;
}

export interface HubDatabase extends Sql {
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Rows as one array for each field, which `unnest` turns back into rows within a single statement. */
export function columns<Row>(rows: Row[], ...fields: (keyof Row)[]): unknown[][] {
  return fields.map((field) => rows.map((row) => row[field]));
}
