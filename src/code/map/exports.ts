import { posix } from "node:path";
import { rulesOf } from "../languages/parse-rules.ts";
import type { Definition, Outline } from "../syntax/outline.ts";

const ORDER = { namesake: 0, class: 1, function: 1, error: 2, type: 3, member: 4, value: 5 };

const plain = (name: string): string => name.replace(/[_-]/g, "").toLowerCase();

/** What a file offers, the most telling first: its namesake, then classes and functions, types, methods and values. */
export function exportsOf(path: string, { definitions }: Outline): Definition[] {
  const stem = plain(posix.parse(path).name);
  const stems = [stem, stem.replace(/s$/, "")];
  const types = new Set(definitions.filter(({ kind }) => kind === "class" || kind === "type").map(({ name }) => name));
  const rank = ({ name, kind, containers }: Definition): number => {
    if (types.has(containers.at(-1) ?? "") && kind !== "class") return ORDER.member;
    if (stems.includes(plain(name))) return ORDER.namesake;
    return /(?:Error|Exception)$/.test(name) ? ORDER.error : ORDER[kind];
  };
  const plainTypes = new Set(definitions.filter(({ kind }) => kind === "type").map(({ name }) => name));
  const isField = ({ kind, containers }: Definition): boolean =>
    containers.length > 0 && (kind === "value" || plainTypes.has(containers.at(-1) ?? ""));
  return definitions
    .filter((one) => one.exported && !one.local && !/^(?:[_#]|constructor$)/.test(one.name) && !isField(one))
    .sort((a, b) => rank(a) - rank(b));
}

/** For a file that exports nothing, such as a program's own. */
export function topFunctionsOf({ definitions }: Outline): Definition[] {
  return definitions.filter(({ kind, local, containers }) => kind !== "value" && !local && containers.length === 0);
}

export function signatureOf({ name, kind, params = [], containers }: Definition): string {
  const owner = containers.at(-1);
  const full = owner && kind === "function" && owner !== "exports" ? `${owner}.${name}` : name;
  return kind === "function" ? `${full}(${params.filter((param) => param !== "self").join(", ")})` : full;
}

/** The names that an index file passes on from other files. */
export function reExportsOf(path: string, text: string): string[] {
  const lists = rulesOf(path)?.reExports?.(path);
  if (!lists) return [];
  return [...text.matchAll(lists)]
    .flatMap((groups) =>
      groups
        .slice(1)
        .join("")
        .replace(/(?:#|\/\/).*/g, "")
        .split(","),
    )
    .flatMap((item) => /(?<![\w$])[\w$]+$/.exec(item.trim()) ?? []);
}
