// One open memory: its text or editor, why it may be withheld, and its anchors, history and details.
import { useState } from "preact/hooks";
import type { MemoryView } from "../../../../api/memories/memory-view.ts";
import { specOf } from "../../../../model/text.ts";
import { OWNER } from "../../../../model/vocabulary.ts";
import type { MemoryPage } from "../../../memory-page.ts";
import { useHeld } from "../../held.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button, type Tone } from "../../parts/controls.tsx";
import { Facts, Section } from "../../parts/layout.tsx";
import { Loaded, Notice, Outdated, Refused } from "../../parts/states.tsx";
import { Prose, Time } from "../../parts/text.tsx";
import { useAction, useAnswer } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import { isSameSubject } from "../../seen.ts";
import { Affected } from "../inbox/affected.tsx";
import { Actions } from "./actions.tsx";
import { Editor, hasDraft } from "./editor.tsx";
import { History } from "./history.tsx";
import { Doubt, MemoryLink, Quoted, StatusBadge, Summary, Title, textAfterTitle } from "./labels.tsx";
import { RuleParts } from "./rule.tsx";

type Shown = { memory: MemoryView };

/** The list, filtered to what has this in common with the open memory. */
const alike = ({ id }: MemoryView, query: Record<string, string>): string =>
  hrefOf({ view: "memories", item: id, query });

function Withheld({ memory: { id, personal } }: Shown) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const review = async (): Promise<void> => {
    if (await run("changes/scan", { id, capture: true }, () => ""))
      location.assign(hrefOf({ view: "changes", item: id }));
  };
  return (
    <div class="stack">
      <Notice tone="bad" title={t.statusNotice.quarantined} text={t.memory.withheld}>
        {personal ? (
          <p>
            {t.memory.reviewPersonal} <code>kedge review --personal</code>
          </p>
        ) : (
          <Button look="primary" disabled={isBusy} onClick={review}>
            {t.memory.review}
          </Button>
        )}
      </Notice>
      <Refused failure={failure} />
    </div>
  );
}

/** Says why agents are not given the memory, or are warned about it. */
function StatusNotice({ memory, undoable }: MemoryPage) {
  const t = useMessages();
  const { status, published } = memory;
  if (memory.purged) return <Notice tone="plain" title={t.statusNotice.purged} />;
  if (status === "quarantined") return <Withheld memory={memory} />;
  if (status === "forgotten" && published) return <Notice tone="plain" title={t.statusNotice.muted} />;
  if (status === "forgotten" || status === "superseded") {
    // The history gives the cause, unless the memory went with its published file.
    return <Notice tone="plain" title={t.statusNotice[status]} text={undoable === null ? memory.reason : null} />;
  }
  return (
    <>
      {status === "candidate" && <Notice tone="info" title={t.statusNotice.candidate} />}
      {memory.lapsed && <Notice tone="warn" title={t.statusNotice[memory.kind === "fix" ? "lapsedFix" : "lapsed"]} />}
      {memory.changed_since_pinned && <Notice tone="warn" title={t.statusNotice.changedSincePinned} />}
      <Doubt memory={memory} />
    </>
  );
}

/** The memories that replaced this one, that it replaced, and that it may contradict. */
function Related({ successors, replaced, conflicting }: MemoryPage) {
  const t = useMessages();
  const quote =
    (label: string, tone: Tone, usual = "active") =>
    (other: MemoryView) => (
      <Quoted key={label + other.id} memory={other}>
        <Badge tone={tone}>{label}</Badge>
        {other.status !== usual && <StatusBadge status={other.status} />}
      </Quoted>
    );
  return (
    <>
      {successors.map(quote(t.field.superseded_by, "info"))}
      {conflicting.map(quote(t.field.may_conflict_with, "warn"))}
      {replaced.map(quote(t.field.supersedes, "plain", "superseded"))}
    </>
  );
}

function Anchors({ memory }: Shown) {
  const t = useMessages();
  if (memory.anchors.length === 0) return null;
  return (
    <Section title={t.field.anchors}>
      <ul class="card">
        {memory.anchors.map((anchor) => (
          <li key={specOf(anchor)}>
            <div class="anchor">
              <code>{specOf(anchor)}</code>
              <span class="meta">
                {anchor.auto && <span>{t.memory.foundInText}</span>}
                {anchor.commit && <code>{anchor.commit.slice(0, 7)}</code>}
              </span>
            </div>
            {anchor.evidence?.map(({ kind, text }) => (
              <p key={kind + text} class="meta">
                {t.evidence[kind]} {kind !== "value" && <code>{text}</code>}
              </p>
            ))}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Provenance({ memory, usage }: MemoryPage) {
  const t = useMessages();
  const { agent, origin, extra } = memory;
  return (
    <Facts
      rows={[
        [t.field.id, <code key="id">{memory.id}</code>],
        [t.field.key, memory.key],
        [
          t.field.agent,
          agent !== OWNER && (
            <a key="agent" href={alike(memory, { agent })}>
              {agent}
            </a>
          ),
        ],
        [
          t.field.origin,
          <a key="origin" href={alike(memory, { origin })}>
            {t.origin[origin]}
          </a>,
        ],
        [t.field.audience, t.audience[memory.personal && memory.audience === "project" ? "personal" : memory.audience]],
        [t.field.session, memory.session],
        [
          t.decision.turns,
          extra?.turns?.map((id) => (
            <p key={id}>
              <MemoryLink id={id} />
            </p>
          )),
        ],
        [t.field.usage, t.usage.summary(usage)],
        [t.field.updated_at, <Time key="at" at={memory.updated_at} />],
        [t.field.file, <code key="file">{memory.file}</code>],
      ]}
    />
  );
}

const REASONING = ["since", "why", "told", "rejected", "asked"] as const;

function Content({ memory, decision }: MemoryPage) {
  const t = useMessages();
  // A captured decision's first line is what was settled.
  const [text = ""] = decision ? memory.body.split("\n") : [memory.body];
  return (
    <header class="stack">
      <Summary memory={memory} />
      <h2 class="title">
        <Title of={memory.title} />
      </h2>
      <div class="memory-body">
        <Prose text={textAfterTitle(text, memory)} />
      </div>
      {decision && (
        <Facts
          rows={REASONING.map((part) => [
            t.decision[part],
            decision[part] && <Prose key={part} text={decision[part]} />,
          ])}
        />
      )}
      <RuleParts memory={memory} />
      {memory.tags.length > 0 && (
        <div class="actions">
          {memory.tags.map((tag) => (
            <a key={tag} class="tag" href={alike(memory, { tag })}>
              #{tag}
            </a>
          ))}
        </div>
      )}
    </header>
  );
}

export function MemoryDetail({ id }: { id: string }) {
  const t = useMessages();
  const answer = useHeld(
    useAnswer("memory", { id }),
    (shown, newer) => !isSameSubject(shown, newer) || shown.memory.reason !== newer.memory.reason,
  );
  const [isEditing, setEditing] = useState(hasDraft(id));
  return (
    <Loaded answer={answer}>
      {(page) => (
        <article>
          {isEditing ? <Editor memory={page.memory} onClose={() => setEditing(false)} /> : <Content {...page} />}
          <Affected {...page} />
          <StatusNotice {...page} />
          {!isEditing && <Actions key={answer.releases} {...page} onEdit={() => setEditing(true)} />}
          <Related {...page} />
          <Anchors memory={page.memory} />
          {page.history.length > 0 && <History key={`history ${answer.releases}`} {...page} />}
          <Section title={t.memory.details}>
            <Provenance {...page} />
          </Section>
          {answer.showNewer && <Outdated title={t.memory.outdated} onShow={answer.showNewer} />}
        </article>
      )}
    </Loaded>
  );
}
