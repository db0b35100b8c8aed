import { KedgeError } from "../../../model/errors.ts";
import type { Payload } from "./client-hooks.ts";

export function optionalText(payload: Payload, field: string): string | undefined {
  const value = payload[field];
  return typeof value === "string" ? value : undefined;
}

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
export function objectAt(payload: Payload, field: string): Payload {
  const value = payload[field];
  return typeof value === "object" && value !== null ? (value as Payload) : {};
}
