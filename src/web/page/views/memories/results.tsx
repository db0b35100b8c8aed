import { useMemo } from "preact/hooks";
import type { Browsed } from "../../../../api/memories/browse.ts";
import { useMessages } from "../../messages/language.ts";
import { useStillUnderPointer } from "../../parts/layout.tsx";
import { Rows } from "../../parts/rows.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { Inline } from "../../parts/text.tsx";
import { usePages } from "../../requests.ts";
import { hrefOf, type Route } from "../../route.ts";
import { FIRST_HIT } from "./filters.tsx";
import { Summary, Title, textAfterTitle } from "./labels.tsx";

function NoResults({ isFiltered }: { isFiltered: boolean }) {
  const t = useMessages();
  if (!isFiltered) return <Empty icon="anchor" {...t.memories.none} />;
  return (
    <Empty icon="search" {...t.memories.noMatch}>
      <a href={hrefOf({ view: "memories" })}>{t.memories.clear}</a>
    </Empty>
  );
}

function Result({ memory }: { memory: Browsed["memories"][number] }) {
  const rest = textAfterTitle(memory.snippet, memory);
  return (
    <>
      <strong>
        <Title of={memory.title} />
      </strong>
      {rest && (
        <p>
          <Inline text={rest} />
        </p>
      )}
      <Summary memory={memory} />
    </>
  );
}

export function Results({ route }: { route: Route }) {
  const { only, ...filters } = route.query ?? {};
  const answer = useStillUnderPointer(usePages("memories", { ...filters, ...(only && { [only]: true }) }));
  // Kept, so that opening another row renders none of them again.
  const rows = useMemo(
    () =>
      (answer.data?.pages ?? [])
        .flatMap(({ memories }) => memories)
        .map((memory) => ({ key: memory.id, content: <Result memory={memory} /> })),
    [answer.data],
  );
  return (
    <Loaded answer={answer}>
      {({ asked, more }) => (
        <>
          <Rows
            key={asked}
            {...{ rows, more }}
            openKey={route.item}
            hrefOf={(item) => hrefOf({ ...route, item })}
            opensFirst={route.item === FIRST_HIT && !answer.isBehind}
          />
          {rows.length === 0 && !more && <NoResults isFiltered={asked !== "{}"} />}
        </>
      )}
    </Loaded>
  );
}
