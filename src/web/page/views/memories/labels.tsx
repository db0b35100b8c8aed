// The badges, titles and quotations by which every view shows a memory.
import type { ComponentChildren } from "preact";
import type { MemoryView } from "../../../../api/memories/memory-view.ts";
import type { Memory } from "../../../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../../../model/text.ts";
import { type Freshness, OWNER, type Status } from "../../../../model/vocabulary.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, type Tone } from "../../parts/controls.tsx";
import { Notice } from "../../parts/states.tsx";
import { Inline, Prose, Time } from "../../parts/text.tsx";
import { hrefOf } from "../../route.ts";

export const FRESHNESS_TONES: Record<Freshness, Tone> = {
  fresh: "good",
  drifted: "warn",
  stale: "bad",
  unknown: "info",
  unanchored: "plain",
};

const STATUS_TONES: Record<Status, Tone> = {
  active: "good",
  candidate: "info",
  superseded: "plain",
  forgotten: "plain",
  quarantined: "bad",
};

export function StatusBadge({ status }: { status: Status }) {
  return <Badge tone={STATUS_TONES[status]}>{useMessages().status[status]}</Badge>;
}

/** Where a memory is kept, unless that is the project's store. */
export function PlaceBadge({ memory: { personal, published } }: { memory: MemoryView }) {
  const t = useMessages();
  return personal || published ? <Badge tone="info">{t.memory[personal ? "personal" : "published"]}</Badge> : null;
}

/** One line under a title. Freshness matters only for what is served, or may be. */
export function Summary({ memory }: { memory: MemoryView }) {
  const t = useMessages();
  const { status, freshness, published, guard_counts } = memory;
  const isLive = status === "active" || status === "candidate";
  return (
    <div class="meta">
      {status !== "active" && (published ? <Badge>{t.memory.muted}</Badge> : <StatusBadge status={status} />)}
      {isLive && freshness !== "unanchored" && (
        <Badge tone={FRESHNESS_TONES[freshness]}>{t.freshness[freshness]}</Badge>
      )}
      <PlaceBadge memory={memory} />
      {memory.pinned && <Badge tone="info">{t.memory.pinned}</Badge>}
      {isLive && guard_counts && <Badge>{t.rule.badge(guard_counts.stopped)}</Badge>}
      {isLive && memory.extra?.proposed_guard && <Badge tone="warn">{t.rule.proposed}</Badge>}
      {memory.may_conflict_with && <Badge tone="warn">{t.memory.mayConflict}</Badge>}
      <span>{memory.rule ? t.rule.name : t.kind[memory.kind]}</span>
      {memory.paths && <code>{memory.paths.join(" ")}</code>}
      {memory.agent !== OWNER && <span>{memory.agent}</span>}
      {!published && memory.sync_class === "shareable" && <span>{t.memory.shareable}</span>}
      <Time at={memory.created_at} />
    </div>
  );
}

/** What agents are told of a memory whose code has changed, or would be told of such a candidate. */
export function Doubt({ memory: { status, freshness, reason } }: { memory: MemoryView }) {
  const t = useMessages();
  if (freshness === "unanchored" || (freshness === "fresh" && !reason)) return null;
  const title = (status === "candidate" ? t.candidateNotice : t.statusNotice)[freshness];
  return <Notice tone={FRESHNESS_TONES[freshness]} title={title} text={reason} />;
}

export function Title({ of }: { of: string }) {
  const t = useMessages();
  return <Inline text={of || t.memory.untitled} />;
}

export const MemoryLink = ({ id }: { id: string }) => <a href={hrefOf({ view: "memories", item: id })}>{id}</a>;

interface QuotedProps {
  memory: Pick<Memory, "id" | "body" | "agent" | "created_at">;
  /** Labels that say what it has to do with the subject. */
  children: ComponentChildren;
  /** Shows only the first lines. */
  isClipped?: boolean;
}

/** The text of a memory that bears on what is being read. */
export function Quoted({ memory, children, isClipped }: QuotedProps) {
  return (
    <div class={isClipped ? "quoted clipped" : "quoted"}>
      <div class="meta">
        {children}
        <MemoryLink id={memory.id} />
        <span>{memory.agent}</span>
        <Time at={memory.created_at} />
      </div>
      <Prose text={memory.body} />
    </div>
  );
}

/** A title is by default the first sentence, or its start, which need not be read twice. */
export function textAfterTitle(text: string, memory: Pick<Memory, "title" | "body">): string {
  const start = memory.title.replace(/…$/, "");
  if (hasOwnTitle(memory) || !text.startsWith(start)) return text;
  return memory.title.slice(start.length) + text.slice(start.length).trim();
}
