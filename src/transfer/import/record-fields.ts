// Reads other tools' loosely typed records.
import { KedgeError } from "../../model/errors.ts";
import { agentName, type RememberInput, rememberSchema } from "../../model/schemas/memory.ts";
import { validate } from "../../model/schemas/validate.ts";
import { EMPTY, type Incoming, type Skip, type SourceInfo } from "./format.ts";

/** The first of the values that is text and not blank. */
export const textOf = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === "string" && /\S/.test(value))?.trim();

/** The first of the values that could be a time. The schema says whether it is one. */
export const timeOf = (...values: unknown[]): string | number | undefined =>
  values.find((value) => textOf(value) || (typeof value === "number" && value > 0)) as string | number | undefined;

export const textOrNumberOf = (value: unknown): string | undefined =>
  typeof value === "number" ? String(value) : textOf(value);

export const agentOf = (value: unknown): string | undefined =>
  agentName.safeParse(
    textOf(value)
      ?.replace(/^claude[-_ ]code$/i, "claude")
      .replace(/\s+/g, "-"),
  ).data;

export const NOT_UTF8 = "It is not UTF-8: save the file as UTF-8.";

export const badRecord = (message: string): KedgeError =>
  new KedgeError("INVALID_INPUT", message, "Correct it, and import again.");

export function incoming(input: RememberInput, sourceInfo: SourceInfo): Incoming | Skip {
  return /\S/.test(input.body) ? { request: validate(rememberSchema, input), sourceInfo } : EMPTY;
}
