// Finds secrets in what cannot be redacted any more, because its hash is on the ledger.
import type { Row } from "../ledger/row.ts";
import type { Redactor } from "../model/redaction/redact.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { secretsInMemory } from "../store/maintenance.ts";

const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : typeof value === "string" ? [value] : [];

export const secretsInRow = (redact: Redactor, { actor, path, extra }: Partial<Row> = {}): string[] =>
  redact(textsIn([actor, path, extra]).join("\n")).kinds;

export const holdsSecret = (redact: Redactor, memory: Memory): boolean => secretsInMemory(redact, memory).length > 0;
