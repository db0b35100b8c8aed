import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Failure } from "../ask-server.ts";
import { useMessages } from "../messages/language.ts";
import { Refused } from "./states.tsx";

interface Description {
  /** Names what a tick stands for. */
  tick: string;
  label: string;
  /** Whether it can still be decided. */
  isOpen: boolean;
  content: ComponentChildren;
  /** What became of it. */
  outcome: ComponentChildren;
}

interface DecisionListProps<Item> {
  items: Item[];
  describe(item: Item): Description;
  /** The buttons that decide one item, or all that are ticked. */
  buttons(items: Item[]): ComponentChildren;
  failure: Failure | undefined;
}

/** A row keeps its buttons once it is decided, and has room set aside for the outcome, so nothing moves. */
export function DecisionList<Item>({ items, describe, buttons, failure }: DecisionListProps<Item>) {
  const t = useMessages();
  const [ticked, setTicked] = useState<string[]>([]);
  const rows = items.map((item) => ({ item, ...describe(item) }));
  const open = rows.filter(({ isOpen }) => isOpen);
  const chosen = open.filter(({ tick }) => ticked.includes(tick));
  const isAll = open.length > 0 && chosen.length === open.length;
  const toggle = (tick: string) =>
    setTicked(ticked.includes(tick) ? ticked.filter((other) => other !== tick) : [...ticked, tick]);
  return (
    <div class="stack">
      <ul class="card">
        <li class="heading bulk">
          <label class="choice">
            <input
              type="checkbox"
              checked={isAll}
              onChange={() => setTicked(isAll ? [] : open.map(({ tick }) => tick))}
            />
            {chosen.length > 0 ? t.inbox.chosen(chosen.length) : t.inbox.chooseAll}
          </label>
          {chosen.length > 0 && <div class="actions">{buttons(chosen.map(({ item }) => item))}</div>}
        </li>
        {rows.map((row) => (
          <li key={row.tick} class="candidate">
            <input
              type="checkbox"
              aria-label={row.label}
              disabled={!row.isOpen}
              checked={chosen.includes(row)}
              onChange={() => toggle(row.tick)}
            />
            {row.content}
            <div class="decision">
              <div class="actions">{buttons([row.item])}</div>
              <div class="actions">{row.outcome}</div>
            </div>
          </li>
        ))}
      </ul>
      <div class="sticky-foot">
        <Refused failure={failure} />
      </div>
    </div>
  );
}
