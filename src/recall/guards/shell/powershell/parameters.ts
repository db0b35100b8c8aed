// Gives a command's arguments to its parameters, as PowerShell does: by any start of a name, and then by place.
import type { Budget } from "../budget.ts";
import { type Argument, listOf, type Value } from "./values.ts";

/** Each list is of names in lower case, parted by spaces. */
export interface Signature {
  /** In order. One that ends in `...` takes all that are left. */
  positional?: string;
  valued?: string;
  switches?: string;
}

export interface Bound {
  /** The value of the first of these parameters that is given. */
  get(names: string): Value | undefined;
  /** Whether a switch is on. */
  has(name: string): boolean;
  /** The full names of the parameters that were named, and are not switched off. */
  named: string[];
  /** The arguments that no parameter took. */
  rest: Value[];
  /** False if it was given a parameter that it does not have, or a name that two start with. */
  fits: boolean;
}

/** Every cmdlet has these. */
const COMMON_VALUED = [
  ...["erroraction", "ea", "warningaction", "informationaction", "progressaction"],
  ...["errorvariable", "warningvariable", "informationvariable", "outvariable", "pipelinevariable"],
];
const COMMON_SWITCHES = ["whatif", "wi", "confirm", "verbose", "passthru"];
const SAME: Record<string, string> = { wi: "whatif", lp: "literalpath", pspath: "literalpath" };

export function bind(args: Argument[], signature: Signature, budget: Budget): Bound {
  const [places = [], valued = [], switches = []] = [signature.positional, signature.valued, signature.switches].map(
    (names) => names?.split(" ") ?? [],
  );
  const values = new Map<string, Value>();
  const named: string[] = [];
  const rest: Value[] = [];
  let fits = true;
  for (let at = 0; at < args.length; at++) {
    const { name: typed, value } = args[at] ?? {};
    if (typed === undefined) {
      if (value) rest.push(value);
      continue;
    }
    const start = Object.hasOwn(SAME, typed) ? (SAME[typed] ?? typed) : typed;
    const fitting = (names: string[]) =>
      names.includes(start) ? [start] : names.filter((one) => one.startsWith(start));
    const own = fitting([...valued, ...switches]);
    const [name = start, ...others] = own.length > 0 ? own : fitting([...COMMON_VALUED, ...COMMON_SWITCHES]);
    const isValued = valued.includes(name) || COMMON_VALUED.includes(name);
    fits &&= others.length === 0 && (isValued || own.length > 0 || COMMON_SWITCHES.includes(name));
    const given = value ?? (isValued ? args[++at]?.value : undefined);
    if (isValued && given) values.set(name, given);
    if (isValued || given?.()[0] !== "False") named.push(name);
  }
  // A path has several names, and any of them fills its place.
  const isFilled = (name: string) =>
    values.has(name) || (name === "path" && (values.has("literalpath") || values.has("filepath")));
  for (const place of places) {
    const name = place.replace("...", "");
    if (!isFilled(name) && rest.length > 0)
      values.set(name, listOf(budget, rest.splice(0, name === place ? 1 : rest.length)));
  }
  const get = (names: string) => names.split(" ").flatMap((name) => values.get(name) ?? [])[0];
  return { get, has: (name) => named.includes(name), named, rest, fits };
}
