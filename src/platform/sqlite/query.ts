import type { Statement } from "./driver.ts";

type Named = Record<string, unknown>;

/** A string literal, which is passed over, or a parameter. */
const PARAMETER = /'[^']*'|\?(\d*)|[:@$](\w+)/g;

const isNamed = (value: unknown): value is Named =>
  typeof value === "object" && value !== null && !ArrayBuffer.isView(value);

const hasNul = (value: unknown): value is string => typeof value === "string" && value.includes("\0");

/** Whether the driver would bind a value, or an object of named values, wrongly. */
export const needsRewriting = (value: unknown): boolean =>
  value === undefined || hasNul(value) || (isNamed(value) && Object.values(value).some(needsRewriting));

function bindable(value: unknown): unknown {
  if (hasNul(value)) return Buffer.from(value);
  if (!isNamed(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, bindable(each)]));
}

/** The driver cuts a text at its first NUL, so such a text is bound as bytes and cast back. Undefined becomes NULL. */
export function rewrite(sql: string, values: unknown[]): [sql: string, values: unknown[]] {
  const named = values.find(isNamed);
  const positional = values.filter((value) => value !== named || value === undefined);
  let next = 0;
  const cast = sql.replace(PARAMETER, (token, position?: string, name?: string) => {
    if (token.startsWith("'")) return token;
    const value = name ? named?.[name] : positional[position ? Number(position) - 1 : next++];
    return hasNul(value) ? `CAST(${token} AS TEXT)` : token;
  });
  return [cast, values.map(bindable)];
}

function fromCell(cell: unknown): unknown {
  if (typeof cell === "bigint") return Number(cell);
  return cell instanceof Uint8Array ? Buffer.from(cell.buffer, cell.byteOffset, cell.byteLength) : cell;
}

/** A prepared statement, and the names of its columns. */
export class Query {
  readonly statement: Statement;
  #columns: string[] = [];

  constructor(statement: Statement) {
    this.statement = statement;
  }

  /** A plain object, with integers as numbers and blobs as Buffers. */
  toRow<Row>(cells: unknown[]): Row {
    // `SELECT *` gains columns when another process migrates the table.
    if (cells.length !== this.#columns.length) this.#columns = this.statement.columns().map(({ name }) => name);
    const row: Named = {};
    for (let at = 0; at < cells.length; at++) row[this.#columns[at] as string] = fromCell(cells[at]);
    return row as Row;
  }
}
