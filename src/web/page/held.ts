// Hooks that keep what the owner is reading unchanged and in place, while the store changes underneath it.

import { useRef, useState } from "preact/hooks";
import type { Answer } from "./requests.ts";

interface Held<Data> extends Answer<Data> {
  /** Given while a newer answer is being held back. */
  showNewer: (() => void) | undefined;
  /** How often the owner has asked for the newer one. A refusal from before that is no longer true. */
  releases: number;
}

/** Keeps the answer on the screen for as long as `holds`, unless the owner caused the newer one. */
export function useHeld<Data>(answer: Answer<Data>, holds: (shown: Data, newer: Data) => boolean): Held<Data> {
  const shown = useRef(answer);
  const [releases, setReleases] = useState(0);
  const { data, cause } = shown.current;
  if (data && answer.data && cause === answer.cause && holds(data, answer.data)) {
    const showNewer = (): void => {
      shown.current = answer;
      setReleases(releases + 1);
    };
    return { ...answer, data, showNewer, releases };
  }
  shown.current = answer;
  return { ...answer, showNewer: undefined, releases };
}

export interface KeptRow<Item, Outcome> {
  key: string;
  shown: Item;
  /** As the server has it now. Undefined once it is no longer listed. */
  latest: Item | undefined;
  /** What the owner decided here. */
  outcome?: Outcome;
}

/**
 * The rows of a list of decisions, as each first appeared. None leaves, and new ones go at the end.
 * If the list `isPartial`, one that is missing from it may only be on another page.
 */
export function useKeptRows<Item, Outcome>(items: Item[], keyOf: (item: Item) => string, isPartial: boolean) {
  type Row = KeptRow<Item, Outcome>;
  const [kept] = useState(() => new Map<string, Omit<Row, "latest">>());
  const [, setUpdates] = useState(0);
  const latest = new Map(items.map((item) => [keyOf(item), item]));
  for (const [key, shown] of latest) if (!kept.has(key)) kept.set(key, { key, shown });
  const update = (rows: Row[], change: Partial<Pick<Row, "shown" | "outcome">>): void => {
    for (const row of rows) kept.set(row.key, { ...row, ...change });
    setUpdates((count) => count + 1);
  };
  const rowOf = (row: Omit<Row, "latest">): Row => ({
    ...row,
    latest: latest.get(row.key) ?? (isPartial ? row.shown : undefined),
  });
  return { rows: [...kept.values()].map(rowOf), update };
}
