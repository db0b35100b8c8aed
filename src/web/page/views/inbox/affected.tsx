import type { Candidate } from "../../../memory-page.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge } from "../../parts/controls.tsx";
import { Notice } from "../../parts/states.tsx";
import { Quoted, StatusBadge } from "../memories/labels.tsx";

/** What accepting a candidate would do to other memories, with their text. */
export function Affected({ memory: { extra, proposed }, affected }: Candidate) {
  const t = useMessages();
  return (
    <>
      {affected.map((old) => (
        <Quoted key={old.id} memory={old}>
          {old.id === extra?.proposal?.by ? (
            <Badge tone="good">{t.inbox.successor}</Badge>
          ) : (
            <Badge tone="warn">{t.inbox.effect[proposed?.act ?? "supersede"]}</Badge>
          )}
          {old.status !== "active" && <StatusBadge status={old.status} />}
        </Quoted>
      ))}
      {proposed?.outdated && <Notice tone="warn" title={t.inbox.outdated} />}
    </>
  );
}
