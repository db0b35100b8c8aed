import { useEffect, useRef, useState } from "preact/hooks";
import { useMessages } from "../../messages/language.ts";
import { Button, Select } from "../../parts/controls.tsx";
import { Icon } from "../../parts/icon.tsx";
import { stepThroughRows } from "../../parts/layout.tsx";
import { changeQuery, type Route } from "../../route.ts";
import { useShortcuts } from "../../shortcuts.ts";

const TYPING_PAUSE_MS = 150;

/** Set by following a link in a memory. */
const LINKED_FILTERS = ["tag", "agent", "origin"] as const;

function SearchBox({ value, onSearch }: { value: string; onSearch(text: string): void }) {
  const t = useMessages();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  useShortcuts({ "/": () => input.current?.select() });
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useEffect(() => {
    if (typed.trim() === value) return;
    const timer = setTimeout(() => onSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    stepThroughRows(1);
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
        onInput={(event) => setTyped(event.currentTarget.value)}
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
    kind: { "": t.memories.any.kind, ...t.kind },
    freshness: { "": t.memories.any.freshness, ...t.freshness },
  };
  const linked = LINKED_FILTERS.filter((name) => query[name]);
  return (
    <search class="stack">
      <SearchBox value={query.query ?? ""} onSearch={set("query")} />
      <div class="filters">
        {(["status", "kind", "freshness"] as const).map((name) => (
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
