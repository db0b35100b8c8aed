import { useState } from "preact/hooks";
import { useMessages } from "../../messages/language.ts";
import { Button } from "../../parts/controls.tsx";
import { Row, useStillUnderPointer } from "../../parts/layout.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { Inline } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";
import { hrefOf, type Route } from "../../route.ts";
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

/** One page, and under it the next once that is asked for. The store is never listed whole. */
export function Results({ route, cursor = 0 }: { route: Route; cursor?: number }) {
  const t = useMessages();
  const { query = {} } = route;
  const filters = JSON.stringify(query);
  const answer = useStillUnderPointer(useAnswer("memories", { ...query, cursor }));
  const [continued, setContinued] = useState<string>();
  return (
    <Loaded answer={answer}>
      {({ memories, next }) => (
        <>
          <ul aria-busy={answer.isBehind}>
            {memories.map((memory) => {
              const rest = textAfterTitle(memory.snippet, memory);
              return (
                <Row key={memory.id} href={hrefOf({ ...route, item: memory.id })} isOpen={memory.id === route.item}>
                  <strong>
                    <Title of={memory.title} />
                  </strong>
                  {rest && (
                    <p>
                      <Inline text={rest} />
                    </p>
                  )}
                  <Summary memory={memory} />
                </Row>
              );
            })}
          </ul>
          {next === null && cursor === 0 && memories.length === 0 && <NoResults isFiltered={filters !== "{}"} />}
          {next !== null &&
            (continued === filters ? (
              <Results route={route} cursor={next} />
            ) : (
              <div class="list-foot">
                <Button onClick={() => setContinued(filters)}>
                  {memories.length > 0 ? t.common.more : t.memories.lookFurther}
                </Button>
              </div>
            ))}
        </>
      )}
    </Loaded>
  );
}
