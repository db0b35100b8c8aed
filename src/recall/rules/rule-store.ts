import { pathMatcher } from "../../code/path-patterns.ts";
import { lazy } from "../../model/lazy.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";
import { type Effects, guardMatcher } from "../guards/match.ts";

/** A store whose rules hold in this session: the project's, or the owner's personal one. */
export interface RuleStore {
  engine: StoreEngine;
  scope: Scope;
  isPersonal?: boolean;
}

/** Runs `work` on the personal store. Undefined if there is none, or if it fails, which must not cost a project its own. */
export type WithPersonal = <Result>(work: (store: RuleStore) => Result) => Result | undefined;

interface Matchers {
  guards(): { id: string; matches(effects: Effects): string | undefined }[];
  scopes(): { id: string; matches(path: string): boolean }[];
}

const keptFor = new WeakMap<StoreEngine, { key: string; matchers: Matchers }>();

function scopeMatcher(paths: string[]): (path: string) => boolean {
  const matchers = lazy(() => paths.map(pathMatcher));
  return (path) => matchers().some((matches) => matches(path));
}

/** The store's guards and scoped rules, ready to test. A server keeps them until a memory changes. For use inside a read. */
export function matchersOf({ engine, scope }: RuleStore): Matchers {
  const { catalog } = engine;
  const key = JSON.stringify([catalog.version(), scope]);
  const kept = keptFor.get(engine);
  if (kept?.key === key) return kept.matchers;
  const matchers = {
    guards: lazy(() => catalog.rules.guards(scope).map(({ id, guard }) => ({ id, matches: guardMatcher(guard) }))),
    scopes: lazy(() => catalog.rules.scopes(scope).map(({ id, paths }) => ({ id, matches: scopeMatcher(paths) }))),
  };
  keptFor.set(engine, { key, matchers });
  return matchers;
}
