// What a PowerShell expression stands for. Every object is read as text, and a file as its full path.
import { basename, dirname, extname } from "node:path/posix";
import { lazy } from "../../../../model/lazy.ts";
import type { Term } from "../../../../model/powershell/parse.ts";
import { withSlashes } from "../../../../model/shell.ts";
import type { Budget } from "../budget.ts";
import { byName } from "../call.ts";
import { linesOf, type Stream, UNKNOWN } from "../text.ts";

/** The items of a value. Most are never needed, and some take a search of the disk, so they are worked out on demand. */
export interface Value {
  (): string[];
  /** Of a hash table. */
  keys?: Argument[];
  /** Of a script block. */
  block?: Term;
}

/** A parameter has a name, in lower case, and has a value only if a colon joins them. */
export interface Argument {
  name?: string;
  value?: Value;
  typed: string;
}

export const NO_VALUE: Value = () => [];
export const UNKNOWN_VALUE: Value = () => [UNKNOWN];

export const derived = (budget: Budget, work: () => string[]): Value =>
  lazy(() => {
    const items = work();
    for (const item of items) budget.spend(1, item.length);
    return items;
  });

export const listOf = (budget: Budget, values: Value[]): Value =>
  values.length === 1 && values[0] ? values[0] : derived(budget, () => values.flatMap((value) => value()));

export const joined = (budget: Budget, parts: Value[]): Value =>
  derived(budget, () => [parts.map((part) => budget.counted(part().join(" "))).join("")]);

export const streamOf =
  (value: Value): Stream =>
  () =>
    `${value().join("\n")}\n`;

export const linesIn = (budget: Budget, stream: Stream): Value => derived(budget, () => linesOf(stream()));

/** The properties and methods whose result follows from an item's text. */
const MEMBERS = byName<(item: string) => string>({
  "fullname path source tostring": (item) => item,
  trim: (item) => item.trim(),
  name: basename,
  basename: (path) => basename(path, extname(path)),
  extension: extname,
  "directory directoryname": dirname,
});

export const memberOf = (item: string, name: string): string =>
  (!item.startsWith(UNKNOWN) && MEMBERS.get(name)?.(withSlashes(item))) || UNKNOWN;

/** Which items a filter lets pass cannot be told, so they stand for some file in the folder that holds them all. */
export function someOf(items: string[]): string[] {
  const [first, ...others] = items.map((item) => memberOf(item, "directory").split("/"));
  if (!first) return [];
  const parting = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  const endings = new Set(items.map((item) => extname(item)));
  const name = UNKNOWN + (endings.size === 1 ? [...endings].join() : "");
  return [[...(parting < 0 ? first : first.slice(0, parting)), name].join("/")];
}
