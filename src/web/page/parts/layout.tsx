// The layouts that views are built from: one column, a list beside an item, sections and tables of facts.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useHeld } from "../held.ts";
import { useMessages } from "../messages/language.ts";
import type { Answer } from "../requests.ts";
import { Icon } from "./icon.tsx";

interface HeadedProps {
  title: string;
  /** Goes at the far end of the heading's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** A view in one column. */
export function Sheet({ title, intro, aside, children }: HeadedProps & { intro: string }) {
  return (
    <div class="sheet">
      <header class="heading">
        <div>
          <h1>{title}</h1>
          <p class="muted">{intro}</p>
        </div>
        {aside}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, aside, children }: HeadedProps) {
  const id = useId();
  return (
    <section class="section" aria-labelledby={id}>
      <header class="heading">
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A box that never shrinks. On a page scrolled to its end, rows would move if a notice below them went away. */
export function NeverShorter({ children }: { children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const observer = new ResizeObserver(() => {
      element.style.minHeight = `${element.getBoundingClientRect().height}px`;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box}>
      <div class="stack">{children}</div>
    </div>
  );
}

/** Whether the pointer is on the list's rows, which must then stay where they are. */
const PointedAtContext = createContext(false);

/** The answer that a `Split`'s list shows. */
export function useStillUnderPointer<Data>(answer: Answer<Data>): Answer<Data> {
  const isPointedAt = useContext(PointedAtContext);
  return useHeld(answer, () => isPointedAt);
}

interface SplitProps {
  list: ComponentChildren;
  /** The item that is open, and the link that closes it. A narrow window shows the list or the item. */
  item: string | undefined;
  closeHref: string;
  children: ComponentChildren;
}

/** A view with a list beside one of its items. */
export function Split({ list, item, closeHref, children }: SplitProps) {
  const t = useMessages();
  const [isPointedAt, setPointedAt] = useState(false);
  return (
    <div class={item ? "split is-open" : "split"}>
      <div
        class="split-list"
        onPointerOver={({ target }) => setPointedAt((target as Element).closest("ul") !== null)}
        onPointerLeave={() => setPointedAt(false)}
      >
        <PointedAtContext value={isPointedAt}>{list}</PointedAtContext>
      </div>
      <div class="split-item" key={item}>
        <a class="back" href={closeHref}>
          <Icon name="back" />
          {t.common.back}
        </a>
        {children}
      </div>
    </div>
  );
}

/** Names and values. A row with no value is left out. */
export function Facts({ rows }: { rows: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {rows.flatMap(([name, value]) => (value ? [<dt key={name}>{name}</dt>, <dd key={`${name}=`}>{value}</dd>] : []))}
    </dl>
  );
}
