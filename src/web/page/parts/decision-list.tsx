import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Send, useDecisionQueue } from "../decision-queue.ts";
import { useMessages } from "../messages/language.ts";
import { Button } from "./controls.tsx";
import { ShowMore, useSteps } from "./rows.tsx";
import { Refused } from "./states.tsx";

const BULK = "bulk";

interface Description {
  key: string;
  /** Names what a tick stands for, where that is more than the key. */
  tick?: string;
  label: string;
  /** Whether it can still be decided. */
  isOpen: boolean;
  content: ComponentChildren;
  /** What became of it. */
  outcome(send: Send): ComponentChildren;
}

interface DecisionListProps<Item> {
  items: Item[];
  describe(item: Item): Description;
  /** The buttons that decide one item, or all that are ticked. */
  buttons(items: Item[], send: Send): ComponentChildren;
  queue: ReturnType<typeof useDecisionQueue>;
  more: (() => void) | undefined;
}

/** A row keeps its buttons once it is decided, and has room set aside for the outcome, so nothing moves. */
export function DecisionList<Item>({ items, describe, buttons, queue, more }: DecisionListProps<Item>) {
  const t = useMessages();
  const list = useRef<HTMLUListElement>(null);
  const [ticked, setTicked] = useState<string[]>([]);
  const rows = items.map((item) => {
    const row = describe(item);
    return { item, tick: row.key, ...row };
  });
  const { place } = useSteps(rows.length, more, (index) =>
    list.current?.querySelectorAll<HTMLElement>(".candidate")[index]?.focus(),
  );
  const open = rows.filter(({ isOpen }) => isOpen);
  const chosen = open.filter(({ tick }) => ticked.includes(tick));
  const isAll = open.length > 0 && chosen.length === open.length;
  const toggle = (tick: string) =>
    setTicked(ticked.includes(tick) ? ticked.filter((other) => other !== tick) : [...ticked, tick]);
  const refusalAt = (key: string) =>
    queue.failures[key] && (
      <div class="beside">
        <Refused failure={queue.failures[key]}>
          <Button onClick={queue.dismiss}>{t.common.close}</Button>
        </Refused>
      </div>
    );
  return (
    <div>
      <ul ref={list} class="card">
        <li class="heading bulk">
          <label class="choice">
            <input
              type="checkbox"
              checked={isAll}
              onChange={() => setTicked(isAll ? [] : open.map(({ tick }) => tick))}
            />
            {chosen.length > 0 ? t.inbox.chosen(chosen.length) : t.inbox.chooseAll}
          </label>
          <div class="actions">
            {chosen.length > 0 &&
              buttons(
                chosen.map(({ item }) => item),
                queue.sendFrom(BULK),
              )}
            {refusalAt(BULK)}
          </div>
        </li>
        {rows.map((row, index) => (
          <li key={row.key} class="candidate" tabIndex={-1} onFocusIn={() => (place.current = index)}>
            <input
              type="checkbox"
              aria-label={row.label}
              disabled={!row.isOpen}
              checked={chosen.includes(row)}
              onChange={() => toggle(row.tick)}
            />
            {row.content}
            <div class="decision">
              <div class="actions">{buttons([row.item], queue.sendFrom(row.key))}</div>
              <div class="actions">{row.outcome(queue.sendFrom(row.key))}</div>
              {refusalAt(row.key)}
            </div>
          </li>
        ))}
      </ul>
      <ShowMore more={more} />
    </div>
  );
}
