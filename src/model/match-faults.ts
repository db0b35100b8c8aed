// Validates the owner's capture match rules by hand, since a schema's union can say only that no form fits.
import { LIMITS } from "./limits.ts";
import { EVENT_TYPES, type Operator } from "./match.ts";
import { oneLine, shorten, visible } from "./text.ts";

const OPERATORS: Operator[] = ["equals", "not_equals", "in", "not_in", "contains", "not_contains", "exists"];
const GROUPS = ["all", "any"];

interface Field {
  /** Completes "needs …". */
  expects: string;
  accepts(value: unknown): boolean;
}

const TEXT: Field = { expects: "text", accepts: (value) => typeof value === "string" };
const FLAG: Field = { expects: "true or false", accepts: (value) => typeof value === "boolean" };
const SCALAR: Field = {
  expects: "text, a number, true or false",
  accepts: (value) => ["string", "number", "boolean"].includes(typeof value),
};
const EVENT_TYPE: Field = {
  expects: "an event type (prompt, reply, command, edit or note)",
  accepts: (value) => EVENT_TYPES.some((type) => type === value),
};

const FIELDS: Record<string, Field> = {
  agent: TEXT,
  "session.id": TEXT,
  "session.cwd": TEXT,
  "session.branch": TEXT,
  "session.subagent": FLAG,
  "event.type": EVENT_TYPE,
  "event.text": TEXT,
  "event.command": TEXT,
  "event.output": TEXT,
  "event.failed": FLAG,
  "event.path": TEXT,
};

const quote = (text: string): string => `"${shorten(oneLine(visible(text)), 60)}"`;

function faultInOperand(operator: string, operand: unknown, field: Field): string | undefined {
  if (operator === "exists") return FLAG.accepts(operand) ? undefined : `needs ${FLAG.expects}`;
  if (operator.endsWith("equals")) return field.accepts(operand) ? undefined : `needs ${field.expects}`;
  if (operator.endsWith("contains")) {
    return TEXT.accepts(operand) && operand !== "" ? undefined : "needs text that is not empty";
  }
  if (!Array.isArray(operand)) return "needs a list";
  if (operand.length === 0) return "has an empty list";
  return operand.every(field.accepts) ? undefined : `needs ${field.expects} in each entry`;
}

function faultInComparison(path: unknown, operator: string, operand: unknown): string | undefined {
  if (typeof path !== "string") return 'needs a "path", as text';
  const known = Object.hasOwn(FIELDS, path) ? FIELDS[path] : undefined;
  const field = /^session\.meta(\.[^.]+)+$/.test(path) ? SCALAR : known;
  if (!field) return `has the unknown path ${quote(path)} (use ${Object.keys(FIELDS).join(", ")} or session.meta.NAME)`;
  if (field === FLAG && operator.endsWith("contains"))
    return `cannot use "${operator}" on a field that is ${FLAG.expects}`;
  const fault = faultInOperand(operator, operand, field);
  return fault && `${fault} for "${operator}"`;
}

function faultInShape({ name, path, ...rest }: Record<string, unknown>, depth: number): string | undefined {
  if (name !== undefined && typeof name !== "string") return 'needs text for "name"';
  const choices = [...OPERATORS, ...GROUPS];
  const hint = `(use one of ${choices.join(", ")})`;
  const operators = Object.keys(rest);
  const unknown = operators.find((operator) => !choices.includes(operator));
  if (unknown !== undefined) return `has the unknown operator ${quote(unknown)} ${hint}`;
  const [operator, second] = operators;
  if (operator === undefined) return `has no operator ${hint}`;
  if (second !== undefined) return `has more than one operator, "${operator}" and "${second}" (join rules with "all")`;

  const operand = rest[operator];
  if (!GROUPS.includes(operator)) return faultInComparison(path, operator, operand);
  if (path !== undefined) return `has a "path" beside "${operator}"`;
  if (!Array.isArray(operand)) return `needs a list of rules for "${operator}"`;
  if (operand.length === 0) return `has an empty list for "${operator}"`;
  if (operand.length > LIMITS.matchRules) return `has more than ${LIMITS.matchRules} rules in "${operator}"`;
  return depth > LIMITS.matchDepth ? `nests "all" and "any" more than ${LIMITS.matchDepth} deep` : undefined;
}

interface RuleFault {
  /** Where, below the rule that was checked. */
  path: (string | number)[];
  message: string;
}

/** The first thing that is wrong with a match rule, under the nearest name that the owner gave. */
export function faultInRule(rule: unknown, depth = 1, outerLabel = ""): RuleFault | undefined {
  if (typeof rule !== "object" || rule === null || Array.isArray(rule)) {
    return { path: [], message: `${outerLabel}must be an object` };
  }
  const fields = rule as Record<string, unknown>;
  const label = typeof fields.name === "string" ? `(rule ${quote(fields.name)}) ` : outerLabel;
  const fault = faultInShape(fields, depth);
  if (fault) return { path: [], message: label + fault };
  for (const group of GROUPS) {
    for (const [index, part] of ((fields[group] ?? []) as unknown[]).entries()) {
      const inner = faultInRule(part, depth + 1, label);
      if (inner) return { ...inner, path: [group, index, ...inner.path] };
    }
  }
  return undefined;
}
