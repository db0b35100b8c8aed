import { groupsOf, setOf, standardForm } from "../recall/wording/lexicon.ts";

// The English words by which two texts are known to contradict.

const OPPOSITE_PAIRS = `enable disable, enabled disabled, true false, before after, include exclude, included excluded, inclusive exclusive,
  ascending descending, public private, need optional, allow forbid, allowed forbidden, accept reject, synchronous asynchronous,
  sync async, safe unsafe, mutable immutable, store delete, increase decrease, sensitive insensitive, big little,
  succeed fail, valid invalid, stateful stateless, lowercase uppercase, encrypted unencrypted, signed unsigned,
  manually automatically, eager lazy, eagerly lazily, ordered unordered, stable unstable`;

/** Each word that has an opposite, in its standard form, with the name of its pair. */
export const OPPOSITES: ReadonlyMap<string, string> = new Map(groupsOf(OPPOSITE_PAIRS, (word) => [standardForm(word)]));

/** After one of these, a value is one of several: "supports MySQL", "can enable". */
export const HEDGES = setOf("can support work also 1 some");

/** Swapping what stands on either side of one of these reverses a statement. */
export const PIVOTS = setOf("before after not over than then override overrides replaces precedes depends");

/** A number before one of these is an amount, and not the name of something. */
export const UNITS = setOf(`milliseconds seconds minutes hours day days week weeks month months times attempts retries
  bytes KB MB GB TB KiB MiB GiB px characters spaces percent`);

/** A number after one of these is a setting's value. */
export const SETTINGS = setOf("port version timeout limit maximum minimum least most every");
