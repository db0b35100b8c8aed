import { specOf } from "../../../../model/text.ts";
import type { Candidate } from "../../../memory-page.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge } from "../../parts/controls.tsx";
import { Inline, Time } from "../../parts/text.tsx";
import { hrefOf } from "../../route.ts";
import { Title, textAfterTitle } from "../memories/labels.tsx";
import { Affected } from "./affected.tsx";

/** Its whole text, since accepting it vouches for every word. */
export function CandidateText({ memory, affected }: Candidate) {
  const t = useMessages();
  const body = textAfterTitle(memory.body, memory);
  return (
    <div class="stack">
      <h2>
        <a href={hrefOf({ view: "memories", item: memory.id, query: { status: "candidate" } })}>
          <Title of={memory.title} />
        </a>
      </h2>
      {body && (
        <div class="prose">
          <Inline text={body} />
        </div>
      )}
      <Affected memory={memory} affected={affected} />
      <div class="meta">
        <span>{memory.extra?.proposal ? t.inbox.proposedAct : t.kind[memory.kind]}</span>
        <span>{memory.agent}</span>
        <span>{t.origin[memory.origin]}</span>
        {memory.sync_class === "shareable" && <Badge tone="info">{t.inbox.wouldBeShared}</Badge>}
        <Time at={memory.created_at} />
        {memory.anchors.map((anchor) => (
          <code key={specOf(anchor)}>{specOf(anchor)}</code>
        ))}
      </div>
    </div>
  );
}
