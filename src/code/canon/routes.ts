import { oneLine } from "../../model/text.ts";
import type { Passage } from "./passages.ts";
import { statementsOf } from "./statements.ts";

export const ROUTES_FILE = ".claude/context-routes.json";

/** The file has no published schema, so each field goes by the names that are in use. */
const FIELDS = {
  id: /^(?:(?:route_?)?id|route|name)$/i,
  document: /^(?:doc(?:ument)?s?(?:_?path)?|path|file|context|read)$/i,
  triggers: /^(?:triggers?|keywords|patterns?|globs|paths|match|when)$/i,
  text: /^(?:text|directives?(?:_?(?:text|blocks?))?|content|body|description)$/i,
};

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return isObject(value) && depth < 3 ? Object.values(value).flatMap((inner) => stringsIn(inner, depth + 1)) : [];
}

type Route = Record<keyof typeof FIELDS, string[]>;

/** A block inside a route inherits what it does not say itself. */
function routesIn(node: unknown, key: string, outer: Route, depth: number): Route[] {
  if (!isObject(node) || depth > 6) return [];
  const entries = Object.entries(node);
  const isBlock = (value: unknown): boolean => [value].flat().some(isObject);
  const field = (name: keyof Route): string[] => {
    const own = entries.filter(
      ([label, value]) => FIELDS[name].test(label) && (name === "triggers" || !isBlock(value)),
    );
    return own.length > 0 ? own.flatMap(([, value]) => stringsIn(value)) : outer[name];
  };
  const route = { id: field("id"), document: field("document"), triggers: field("triggers"), text: field("text") };
  if (route.id.length === 0 && route.triggers.length > 0 && !/^\d*$/.test(key)) route.id = [key];
  const inherited = depth === 0 ? outer : { ...route, text: [] };
  const blocks = entries
    .filter(([label]) => !FIELDS.triggers.test(label) || depth === 0)
    .flatMap(([label, value]) => routesIn(value, label, inherited, depth + 1));
  if (blocks.length > 0 || Array.isArray(node) || depth === 0) return blocks;
  return route.text.length > 0 || route.document !== outer.document ? [route] : [];
}

/** Undefined if the file is not JSON. `clean` sees each string whole, without JSON's escapes. */
export function directivesOf(json: string, clean: (text: string) => string): Passage[] | undefined {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch {
    return undefined;
  }
  return routesIn(parsed, "", { id: [], document: [], triggers: [], text: [] }, 0).map((route) => {
    const documents = route.document.join(", ");
    const text = oneLine(clean(route.text.join("\n"))) || clean(`See ${documents}.`);
    const heading = oneLine(clean(["route", route.id[0], documents && `(${documents})`].filter(Boolean).join(" ")));
    return { heading, text, statements: statementsOf(text, false), triggers: route.triggers.map(clean) };
  });
}
