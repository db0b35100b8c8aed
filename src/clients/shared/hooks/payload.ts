import { KedgeError } from "../../../model/errors.ts";
import { fieldsOf } from "../../../model/fields.ts";
import { textOf } from "../session-log/record-fields.ts";
import type { Payload } from "./client-hooks.ts";

export const optionalText = (payload: Payload, field: string): string | undefined => textOf(payload[field]);

export function requiredText(payload: Payload, field: string): string {
  const value = optionalText(payload, field);
  if (value !== undefined) return value;
  throw new KedgeError(
    "INVALID_INPUT",
    `The payload has no "${field}".`,
    "If the client was updated, update Kedge too.",
  );
}

/** The object in a field, or an empty one. */
export const objectAt = (payload: Payload, field: string): Payload => fieldsOf(payload[field]);
