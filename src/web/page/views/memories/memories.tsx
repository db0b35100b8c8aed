import { useMessages } from "../../messages/language.ts";
import { Split } from "../../parts/layout.tsx";
import { Empty } from "../../parts/states.tsx";
import { hrefOf } from "../../route.ts";
import type { ViewProps } from "../view.ts";
import { MemoryDetail } from "./detail.tsx";
import { FIRST_HIT, Filters } from "./filters.tsx";
import { Results } from "./results.tsx";

export function Memories({ route: { item, query = {} }, overview }: ViewProps) {
  const t = useMessages();
  const route = { view: "memories", item, query };
  const id = item === FIRST_HIT ? undefined : item;
  const list = (
    <>
      <div class="list-head">
        <div class="heading">
          <h1>{t.views.memories}</h1>
          {overview && <span class="meta">{t.memories.active(overview.counts.active)}</span>}
        </div>
        <Filters route={route} />
      </div>
      <Results route={route} />
    </>
  );
  return (
    <Split list={list} item={id} closeHref={hrefOf({ ...route, item: undefined })}>
      {id ? <MemoryDetail id={id} /> : <Empty icon="memories" {...t.memories.noneOpen} />}
    </Split>
  );
}
