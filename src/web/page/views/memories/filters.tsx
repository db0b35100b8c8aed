import { useEffect, useRef, useState } from "preact/hooks";
import { useMessages } from "../../messages/language.ts";
import { Button, Select } from "../../parts/controls.tsx";
import { Icon } from "../../parts/icon.tsx";
import { changeQuery, type Route } from "../../route.ts";
import { useShortcuts } from "../../shortcuts.ts";

const TYPING_PAUSE_MS = 150;

/** In place of an id, it opens the first hit once the search has been answered. */
export const FIRST_HIT = "first";

/** Set by following a link in a memory. */
const LINKED_FILTERS = ["tag", "agent", "origin"] as const;

function SearchBox({ value }: { value: string }) {
  const t = useMessages();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  const [typed, setTyped] = useState(value);
  useShortcuts({ "/": () => input.current?.select() });
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);

  const search = (text: string, item?: string): void => {
    clearTimeout(timer.current);
    changeQuery("query", text.trim(), item);
  };
  const onInput = (text: string): void => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => search(text), TYPING_PAUSE_MS);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    search(input.current?.value ?? "", FIRST_HIT);
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={t.memories.search}
        placeholder={t.memories.search}
        value={typed}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
    </div>
  );
}

export function Filters({ route }: { route: Route }) {
  const t = useMessages();
  const { query = {} } = route;
  const set = (name: string) => (value: string) => changeQuery(name, value);
  const { active, ...inactive } = t.status;
  const menus = {
    status: { "": active, ...inactive, all: t.memories.any.status },
    only: { "": t.memories.any.only, ...t.memories.only },
    kind: { "": t.memories.any.kind, ...t.kind },
    freshness: { "": t.memories.any.freshness, ...t.freshness },
  };
  const linked = LINKED_FILTERS.filter((name) => query[name]);
  return (
    <search class="stack">
      <SearchBox value={query.query ?? ""} />
      <div class="filters">
        {(["only", "kind", "status", "freshness"] as const).map((name) => (
          <Select
            key={name}
            label={t.field[name]}
            value={query[name] ?? ""}
            options={menus[name]}
            onChange={set(name)}
          />
        ))}
      </div>
      {linked.length > 0 && (
        <div class="actions">
          {linked.map((name) => (
            <Button key={name} icon="cross" onClick={() => changeQuery(name, "")}>
              <span class="unseen">{t.memories.removeFilter}</span>
              <span class="muted">{t.field[name]}</span> {query[name]}
            </Button>
          ))}
        </div>
      )}
    </search>
  );
}
