// Evaluates the owner's `capture_include` and `capture_exclude` rules against a session or an event.
type Scalar = string | number | boolean;

interface Operands {
  equals: Scalar;
  not_equals: Scalar;
  in: Scalar[];
  not_in: Scalar[];
  contains: string;
  not_contains: string;
  exists: boolean;
}
export type Operator = keyof Operands;
type Comparison = { [Name in Operator]: { path: string } & Pick<Operands, Name> }[Operator];

/** docs/settings.md says what each operator does. */
export type MatchRule = { name?: string } & (Comparison | { all: MatchRule[] } | { any: MatchRule[] });

export const EVENT_TYPES = ["prompt", "reply", "command", "edit", "note"] as const;

/** What a rule's path can name. */
export interface MatchRecord {
  agent: string;
  session: {
    id?: string | undefined;
    cwd?: string | undefined;
    branch?: string | undefined;
    subagent?: boolean | undefined;
    meta?: Record<string, unknown> | undefined;
  };
  event?:
    | {
        type: (typeof EVENT_TYPES)[number];
        text?: string | undefined;
        command?: string | undefined;
        output?: string | undefined;
        failed?: boolean | undefined;
        path?: string | undefined;
      }
    | undefined;
}

function fieldAt(record: MatchRecord, path: string): unknown {
  let field: unknown = record;
  for (const name of path.split(".")) {
    if (typeof field !== "object" || field === null || Array.isArray(field) || !Object.hasOwn(field, name)) return;
    field = (field as Record<string, unknown>)[name];
  }
  return field ?? undefined;
}

function holds(field: unknown, text: string): boolean {
  return (typeof field === "string" || Array.isArray(field)) && field.includes(text);
}

function matches(rule: MatchRule, record: MatchRecord): boolean {
  if ("all" in rule) return rule.all.every((part) => matches(part, record));
  if ("any" in rule) return rule.any.some((part) => matches(part, record));
  const field = fieldAt(record, rule.path);
  if ("equals" in rule) return field === rule.equals;
  if ("not_equals" in rule) return field !== rule.not_equals;
  if ("in" in rule) return rule.in.includes(field as Scalar);
  if ("not_in" in rule) return !rule.not_in.includes(field as Scalar);
  if ("contains" in rule) return holds(field, rule.contains);
  if ("not_contains" in rule) return !holds(field, rule.not_contains);
  return (field !== undefined) === rule.exists;
}

/** Whether the owner's match rules let this through. Exclusion wins. */
export function isCaptured(
  settings: Record<"capture_include" | "capture_exclude", MatchRule[]>,
  record: MatchRecord,
): boolean {
  const { capture_include: include, capture_exclude: exclude } = settings;
  const isMatch = (rule: MatchRule): boolean => matches(rule, record);
  return (include.length === 0 || include.some(isMatch)) && !exclude.some(isMatch);
}
