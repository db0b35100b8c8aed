import { createHash } from "node:crypto";

/** The same seed gives the same order, and an item's place does not depend on the others. */
export function shuffled(items, seed, nameOf) {
  const keyOf = (item) =>
    createHash("sha256")
      .update(`${seed} ${nameOf(item)}`)
      .digest("hex");
  return items.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
}
