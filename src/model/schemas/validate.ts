import type { $ZodIssue, $ZodType, output } from "zod/v4/core";
import { safeParse } from "zod/v4/core";
import { KedgeError } from "../errors.ts";
import { shorten } from "../text.ts";

const SHOWN_ISSUES = 5;

function fieldName(path: PropertyKey[]): string {
  const parts = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`));
  return `"${shorten(parts.join("").replace(/^\./, ""), 60)}"`;
}

function valueAt(input: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, part) => (value as Record<PropertyKey, unknown> | undefined)?.[part], input);
}

const UNITS: Record<string, string> = { string: " characters", array: " entries" };

function describe(issue: $ZodIssue, input: unknown): string {
  if (issue.code === "unrecognized_keys") {
    const names = issue.keys.slice(0, SHOWN_ISSUES).map((key) => fieldName([...issue.path, key]));
    return `unknown field ${names.join(", ")}`;
  }
  const name = issue.path.length > 0 ? fieldName(issue.path) : "the input";
  if (valueAt(input, issue.path) === undefined) return `${name} is missing`;
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "int") return `${name} must be a whole number`;
      return `${name} must be ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected}`;
    case "invalid_value":
      return `${name} must be one of: ${issue.values.join(", ")}`;
    case "invalid_union":
      return `${name} has none of the forms that it may take`;
    case "too_big":
      return `${name} is over the limit of ${issue.maximum}${UNITS[issue.origin] ?? ""}`;
    case "too_small":
      return issue.origin in UNITS ? `${name} is empty` : `${name} must be at least ${issue.minimum}`;
    default:
      return `${name} ${issue.message}`;
  }
}

const isTooLarge = (issue: $ZodIssue): boolean =>
  (issue.code === "too_big" && issue.origin in UNITS) || (issue.code === "custom" && issue.params?.tooLarge === true);

/** Parses `input`, or refuses it with each bad field's name. Values are never echoed: they may be secrets. */
export function validate<Schema extends $ZodType>(schema: Schema, input: unknown): output<Schema> {
  const result = safeParse(schema, input);
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, SHOWN_ISSUES);
  const causes = issues.map((issue) => describe(issue, input)).join("; ");
  const message = `${causes.charAt(0).toUpperCase()}${causes.slice(1)}.`;
  if (issues.some(isTooLarge)) throw new KedgeError("TOO_LARGE", message, "Shorten it, or split it into several.");
  const fields = Object.keys((schema._zod.def as { shape?: object }).shape ?? {});
  const listsFields =
    fields.length > 0 && issues.some(({ code, path }) => code === "unrecognized_keys" && !path.length);
  const remedy = `Correct it and try again.${listsFields ? ` The fields are: ${fields.join(", ")}.` : ""}`;
  throw new KedgeError("INVALID_INPUT", message, remedy);
}
