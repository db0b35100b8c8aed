// The rules of docs/cli.md#saving, with no files. A memory is its `key` and the states that it has stood in.
// A state is { body, forgotten, by, replaces }: `by` is the memory that superseded it, `replaces` those that it did.
// A rule's state also has `parts`: its `paths`, and its guard's `commands`, `writes` and `block`.

export const now = (memory) => memory.states.at(-1);
export const change = (memory, fields) =>
  memory.states.push({ ...now(memory), isUndo: false, isMove: false, ...fields });
export const isServed = (memory) => !memory.purged && !now(memory).forgotten && !now(memory).by;

export const statusOf = (memory) => (now(memory).forgotten ? "forgotten" : now(memory).by ? "superseded" : "active");
export const bodyOf = (memory) => now(memory).body;

export const NO_PARTS = { paths: [], commands: [], writes: [], block: false };
const isAlike = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** All that either has. */
export function joined(parts, more) {
  const both = (name) => [name, [...new Set([...parts[name], ...more[name]])]];
  return { ...Object.fromEntries(["paths", "commands", "writes"].map(both)), block: parts.block || more.block };
}

/** Each method answers as the store should: with the memory and the outcome, or with a refusal's `code`. */
export class Model {
  memories = [];

  served() {
    return this.memories.filter(isServed);
  }

  remember({ body, key, old, parts = NO_PARTS }) {
    const keyed = key && this.memories.find((memory) => memory.key === key && !memory.purged);
    if (old === keyed) old = undefined;
    const isTwin = (memory) => bodyOf(memory) === body && memory !== old && !(key && memory.key);
    let memory = keyed || this.served().find(isTwin);
    if (old && !isServed(old) && !(memory && !old.purged && now(old).by === memory)) return { code: "CONFLICT" };

    const replaces = [...new Set([...(memory ? now(memory).replaces : []), ...(old ? [old] : [])])];
    let outcome = "created";
    if (memory) {
      const isSame = isServed(memory) && bodyOf(memory) === body && replaces.length === now(memory).replaces.length;
      const all = joined(now(memory).parts, parts);
      outcome = isSame && isAlike(all, now(memory).parts) && (!key || keyed) ? "unchanged" : "updated";
      if (outcome === "updated")
        change(memory, { body, key: key ?? memory.key, replaces, parts: all, forgotten: false, by: undefined });
    } else {
      memory = {
        states: [{ body, key, replaces, parts }],
        get key() {
          return now(this).key;
        },
      };
      this.memories.push(memory);
    }
    if (old && isServed(old)) change(old, { by: memory });
    return { memory, outcome };
  }

  edit(memory, body = bodyOf(memory), given = {}) {
    if (memory.purged) return { code: "PURGED" };
    if (now(memory).forgotten) return { code: "CONFLICT" };
    const parts = { ...now(memory).parts, ...given };
    if (bodyOf(memory) === body && isAlike(parts, now(memory).parts)) return { memory, outcome: "unchanged" };
    change(memory, { body, parts });
    return { memory, outcome: "updated" };
  }

  forget(memory) {
    if (now(memory).forgotten) return { code: "CONFLICT" };
    change(memory, { forgotten: true });
    return { memory };
  }

  purge(memory) {
    change(memory, { forgotten: true, body: "" });
    memory.purged = true;
    return { memory };
  }

  undo(memory) {
    if (memory.purged) return { code: "PURGED" };
    const last = now(memory);
    if (last.isMove) return { code: "CONFLICT" };
    const stepBack = (one) =>
      one.states.length > 1 ? one.states.pop() : change(one, { forgotten: true, isUndo: true });
    stepBack(memory);
    const kept = now(memory).isUndo ? [] : memory.states.findLast(({ forgotten }) => !forgotten).replaces;
    // Forgetting writes no revision, so a memory that is forgotten again shows what it held last.
    if (now(memory).forgotten) Object.assign(now(memory), { ...last, forgotten: true, isUndo: now(memory).isUndo });
    for (const old of last.replaces) {
      if (kept.includes(old) || now(old).forgotten || now(old).by !== memory) continue;
      // Only the superseding is taken back, and whatever was edited since stays.
      const { body, key, replaces, parts } = now(old);
      stepBack(old);
      Object.assign(now(old), { body, key, replaces, parts, by: undefined, forgotten: false });
    }
    if (last.isUndo) for (const old of kept.filter(isServed)) change(old, { by: memory });
    return { memory };
  }
}
