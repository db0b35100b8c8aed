// Answers the hook that comes before a tool runs: stops the call for a guard, or gives the rules for its files.
import type { ClientHooks } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { lazy } from "../model/lazy.ts";
import { LIMITS } from "../model/limits.ts";
import { resolveLocal } from "../platform/os/paths.ts";
import { effectsOf } from "../recall/guards/match.ts";
import { guardsMet, type Met, stopFor } from "../recall/guards/stop.ts";
import type { InjectionTarget } from "../recall/inject/pack.ts";
import { scopedRules } from "../recall/inject/scoped-rules.ts";
import type { Shown } from "../recall/inject/shown.ts";
import { matchersOf, type RuleStore } from "../recall/rules/rule-store.ts";
import { noteAnswer } from "../recall/usage/answers.ts";
import { answer } from "./answer.ts";
import type { HookCall } from "./gate.ts";
import type { OpenPersonal } from "./personal-store.ts";

interface Answer {
  output: string;
  isStop: boolean;
}

interface Opened {
  project: RuleStore;
  personal: OpenPersonal;
  /** These two open the state database, which a call that meets no rule does without. `shown` never takes a copy. */
  target(): InjectionTarget;
  shown(): Shown;
}

export function beforeTool(
  { project, personal, target, shown }: Opened,
  call: HookCall,
  hooks: ClientHooks,
  event: HookEvent & { kind: "before-tool" },
): Promise<Answer> {
  const { engine } = project;
  const cwd = resolveLocal(call.cwd, event.cwd ?? "");
  const effects = lazy(() => {
    const all = effectsOf(event, cwd, call.project.top);
    // A project's guards on commands are for commands that run in it. Its files are its own from anywhere.
    return call.isAway ? { ...all, runs: [] } : all;
  });
  const deadline = call.startedMs + LIMITS.guardMs;
  const inAny = (has: (store: RuleStore) => boolean): boolean => has(project) || personal.use(has) === true;
  return engine.read(() => {
    // A call that cannot be read is no fault of the personal store's, so it fails out here.
    if (inAny((store) => matchersOf(store).guards().length > 0)) effects();
    const metIn = (store: RuleStore): Met[] => guardsMet(store, effects, deadline);
    const met = [...metIn(project), ...(personal.use(metIn) ?? [])];
    // Keyed, since a command may hold a secret that a plain hash would let anyone guess at.
    const same = (): string => engine.keyedHash(JSON.stringify([event.command, cwd, event.writes, event.change]));
    const stop = met.length > 0 ? stopFor(met, lazy(same), shown) : undefined;
    if (stop) {
      noteAnswer(engine, event, stop.reason, true);
      return { output: hooks.renderStop(stop.reason, stop.message), isStop: true };
    }
    const mayBeTold = !call.isAway && !event.mayGoUnheard && inAny((store) => matchersOf(store).scopes().length > 0);
    const context = mayBeTold && effects().writes.length > 0 ? scopedRules(target(), () => effects().writes) : {};
    return { output: answer(engine, call, hooks, context), isStop: false };
  });
}
