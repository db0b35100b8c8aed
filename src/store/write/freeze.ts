// A frozen store refuses writes until a fault is mended. This saves the causes, and tells whether they still hold.
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { isLeftByOthers } from "../../model/other-programs-files.ts";
import { ifPresent, readIfPresent } from "../../platform/durable.ts";
import { removeState, statePath, writeState } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

export type FrozenState = "FROZEN_RECOVERABLE" | "FROZEN_HUMAN";

/** A reason to refuse writes. It is judged again once a file that shows it has changed. */
export interface Cause {
  state: FrozenState;
  message: string;
  remedy: string;
  paths: string[];
}

const ROOT_FOLDERS =
  "memories meta company module member client project persona conflicts exports index audit sessions dreams".split(" ");
const ROOT_FILE = /^(HEAD|\.lock|\.DS_Store|Thumbs\.db|\.gitignore|.*\.(md|json|yaml))$/s;

export const STRAY_REMEDY = "Run `kedge doctor --repair`, or move it out of the store.";
export const strayMessage = (name: string): string => `${JSON.stringify(name)} does not belong in the store's root.`;

export const belongsInRoot = (name: string, isFile: boolean): boolean =>
  isFile ? ROOT_FILE.test(name) : ROOT_FOLDERS.includes(name);

/** The names in the root that the format does not allow there, and that could be meant as content. */
export function strayNames(root: string): string[] {
  return (ifPresent(() => readdirSync(root, { withFileTypes: true })) ?? [])
    .filter((entry) => !belongsInRoot(entry.name, entry.isFile()) && !isLeftByOthers(entry.name))
    .map(({ name }) => name)
    .sort();
}

function stampOf(root: string, paths: string[]): string {
  const stats = paths.map((path) => ifPresent(() => lstatSync(join(root, path), { bigint: true })));
  return stats.map((stat) => stat && `${stat.ino}:${stat.size}:${stat.ctimeNs}`).join();
}

/** Saves the causes that a full check found, because a write has no time to look for them. */
export function keepVerdict(storePaths: StorePaths, causes: Cause[]): void {
  if (causes.length === 0) {
    removeState(storePaths, "verdict.json");
    return;
  }
  const stamped = causes.map((cause) => ({ ...cause, stamp: stampOf(storePaths.root, cause.paths) }));
  writeState(storePaths, "verdict.json", stamped);
}

function keptCauses(storePaths: StorePaths): (Cause & { stamp: string })[] {
  try {
    return JSON.parse(readIfPresent(statePath(storePaths, "verdict.json"))?.toString() ?? "[]");
  } catch (error) {
    // The next full check writes it again.
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

export type FindCauses = (storePaths: StorePaths) => Cause[];

/** The saved causes, checked again if one of their files has changed. Without `findCauses` they all still count. */
export function currentCauses(
  storePaths: StorePaths,
  findCauses: FindCauses | undefined,
  { keep }: { keep: boolean },
): Cause[] {
  const kept = keptCauses(storePaths);
  if (!findCauses || kept.every(({ paths, stamp }) => stampOf(storePaths.root, paths) === stamp)) return kept;
  const causes = findCauses(storePaths);
  if (keep) keepVerdict(storePaths, causes);
  return causes;
}

export function frozenError({ state, message, remedy }: Omit<Cause, "paths">): KedgeError {
  return new KedgeError("FROZEN", `The store is ${state}: ${message}`, `${remedy} Then run \`kedge doctor\`.`);
}

/** Why the store takes no writes, if it takes none. An `urgent` write is stopped only by FROZEN_HUMAN. */
export function freezeRefusal(root: string, causes: Cause[], urgent = false): KedgeError | undefined {
  const cause = causes.find(({ state }) => state === "FROZEN_HUMAN") ?? (urgent ? undefined : causes[0]);
  if (cause) return frozenError(cause);
  const [stray] = urgent ? [] : strayNames(root);
  if (stray === undefined) return undefined;
  return frozenError({ state: "FROZEN_RECOVERABLE", message: strayMessage(stray), remedy: STRAY_REMEDY });
}
