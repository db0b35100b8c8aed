// The rows of a list, the keys that move through them, and the button that loads more.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useMessages } from "../messages/language.ts";
import { useShortcuts } from "../shortcuts.ts";
import { Button } from "./controls.tsx";

type More = (() => void) | undefined;

/** `j` and `k` move from `place` to another of `count` rows, and past the last they load more. */
export function useSteps(count: number, more: More, moveTo: (index: number) => void) {
  /** The current row's index. It is a half between two rows, as before the first or where one has left. */
  const place = useRef(-0.5);
  const isWaiting = useRef(false);
  const step = (by: 1 | -1): void => {
    const index = by > 0 ? Math.floor(place.current) + 1 : Math.ceil(place.current) - 1;
    isWaiting.current = index >= count && more !== undefined;
    if (isWaiting.current) more?.();
    if (index < 0 || index >= count) return;
    place.current = index;
    moveTo(index);
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });
  useLayoutEffect(() => {
    if (isWaiting.current) step(1);
  }, [count]);
  return { place, step };
}

export function ShowMore({ more }: { more: More }) {
  const t = useMessages();
  if (!more) return null;
  return (
    <div class="list-foot">
      <Button onClick={more}>{t.common.more}</Button>
    </div>
  );
}

interface RowsProps {
  rows: { key: string; content: ComponentChildren }[];
  openKey: string | undefined;
  hrefOf(key: string): string;
  more: More;
  /** Opens the first row as soon as this is set. */
  opensFirst?: boolean;
}

/** The list of a `Split`. Another list needs another `key`, and then starts at its top. */
export function Rows({ rows, openKey, hrefOf, more, opensFirst }: RowsProps) {
  const list = useRef<HTMLUListElement>(null);
  const open = (index: number): void => {
    const link = list.current?.children[index]?.querySelector("a");
    link?.focus();
    if (link) location.replace(link.href);
  };
  const { place, step } = useSteps(rows.length, more, open);
  const at = rows.findIndex(({ key }) => key === openKey);
  useLayoutEffect(() => {
    place.current = at >= 0 ? at : Math.ceil(place.current) - 0.5;
  }, [at]);
  useLayoutEffect(() => list.current?.closest(".split-list")?.scrollTo(0, 0), []);
  useLayoutEffect(() => {
    if (opensFirst) open(0);
  }, [opensFirst]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    step(event.key === "ArrowDown" ? 1 : -1);
  };
  return (
    <>
      <ul ref={list} class="rows" onKeyDown={onKeyDown}>
        {rows.map(({ key, content }) => (
          <li key={key}>
            <a class="row" href={hrefOf(key)} aria-current={key === openKey}>
              {content}
            </a>
          </li>
        ))}
      </ul>
      <ShowMore more={more} />
    </>
  );
}
