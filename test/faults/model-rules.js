// The rules of docs/personal.md and docs/rules.md, with no files: two stores, and what their rules say to a tool call.
import { bodyOf, change, isServed, joined, Model, now } from "./model.js";

export class RulesModel {
  stores = { project: new Model(), personal: new Model() };
  /** Every rule, in the order of saving. */
  rules = [];
  /** A pin outlasts forgetting and superseding, so undoing those brings it back. */
  pinned = new Set();
  /** Each is a session, a rule and a call that its guard has stopped there. */
  #stops = new Set();
  /** The pairs that a move has made one rule of. */
  #merged = [];

  placeOf(rule) {
    return this.stores.project.memories.includes(rule) ? "project" : "personal";
  }

  storeOf(rule) {
    return this.stores[this.placeOf(rule)];
  }

  served() {
    return this.rules.filter(isServed);
  }

  remember({ place, old, ...request }) {
    const answer = (old ? this.storeOf(old) : this.stores[place]).remember({ old, ...request });
    if (answer.outcome === "created") this.rules.push(answer.memory);
    if (answer.memory && this.pinned.has(old)) this.pinned.add(answer.memory);
    return answer;
  }

  move(rule, to) {
    const [from, target] = [this.storeOf(rule), this.stores[to]];
    if (from === target) return { memory: rule, outcome: "unchanged" };
    if (!isServed(rule)) return { code: "CONFLICT" };
    const { parts } = now(rule);
    const isTwin = (other) => bodyOf(other) === bodyOf(rule) && String(now(other).parts.paths) === String(parts.paths);
    const twin = target.served().find(isTwin);
    if (twin) {
      change(twin, { parts: joined(now(twin).parts, parts), isMove: true });
      from.forget(rule);
      this.#merged.push([rule, twin]);
    } else {
      target.memories.push(...from.memories.splice(from.memories.indexOf(rule), 1));
      change(rule, { isMove: true });
    }
    if (this.pinned.delete(rule)) this.pinned.add(twin ?? rule);
    return { memory: twin ?? rule, outcome: "moved" };
  }

  /** All of them, or none. */
  forgetAll(rules) {
    if (rules.some((rule) => now(rule).forgotten)) return { code: "CONFLICT" };
    for (const rule of rules) this.storeOf(rule).forget(rule);
    return {};
  }

  pin(rules) {
    if (!rules.every(isServed)) return { code: "CONFLICT" };
    for (const rule of rules) this.pinned.add(rule);
    return {};
  }

  undo(rule) {
    const isOnlyPinned = rule.states.length === 1 && this.pinned.has(rule) && now(rule).replaces.length === 0;
    return isOnlyPinned ? { code: "CONFLICT" } : this.storeOf(rule).undo(rule);
  }

  unpin(rules) {
    for (const rule of rules) this.pinned.delete(rule);
    return {};
  }

  /** A purge erases every copy. */
  purge(rule) {
    this.storeOf(rule).purge(rule);
    for (const copy of this.#merged.filter((pair) => pair.includes(rule)).flat()) if (!copy.purged) this.purge(copy);
    return { memory: rule };
  }

  /** The rules that stop a call. `meets` lists the commands and patterns that fit it. */
  stoppers({ name, meets }, session) {
    const fits = (patterns) => patterns.some((pattern) => meets.includes(pattern));
    const met = this.served().filter((rule) => fits([...now(rule).parts.commands, ...now(rule).parts.writes]));
    const blocking = met.filter((rule) => now(rule).parts.block);
    if (blocking.length > 0) return blocking;
    const stopOf = (rule) => `${session} ${rule.id} ${name}`;
    return met.filter((rule) => !this.#stops.has(stopOf(rule)) && this.#stops.add(stopOf(rule)));
  }

  /** The rules that a new session is told at its start or, given a `call`, before that. */
  told(call) {
    return this.served().filter((rule) => {
      const { paths } = now(rule).parts;
      return call ? paths.some((path) => call.meets.includes(path)) : paths.length === 0 || this.pinned.has(rule);
    });
  }
}
