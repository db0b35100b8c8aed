// The forms in which the library returns a memory (`MemoryView`, `Hit`), and what each kind of caller may see of it.
import { join } from "node:path";
import { instructionOf } from "../../model/rules.ts";
import type { Memory, ProposedAct } from "../../model/schemas/memory.ts";
import type { Freshness, Kind, Origin } from "../../model/vocabulary.ts";
import { type GuardCounts, guardCountsOf } from "../../recall/guards/counts.ts";
import type { Ranking } from "../../recall/rank/why.ts";
import { whyLapsed } from "../../recall/rules/lapsed.ts";
import {
  hasChangedSince,
  isRestricted,
  lostMemory,
  type MemoryEntry,
  parseMemory,
  pinOf,
  readVerified,
  Scrubber,
  type StoreEngine,
  targetsOf,
  tryUnseal,
  unseal,
  withoutSecrets,
} from "../../store/index.ts";
import { withState } from "../capture.ts";
import { personalMark, type Request } from "../request.ts";

/** What accepting a candidate would do, and to which memory. The title and body are that memory's present ones. */
export interface Proposed extends Pick<Memory, "id" | "title" | "body" | "guard"> {
  act: ProposedAct["act"];
  /** That memory has changed since, so accepting is refused. */
  outdated: boolean;
}

/** A memory as the library, the command line, MCP and the page show it. */
export interface MemoryView extends Omit<Memory, "key" | "session"> {
  key: string | null;
  session: string | null;
  freshness: Freshness;
  /** Why it is withheld or in doubt, if it is. */
  reason: string | null;
  /** The new path of something that the text names by its old one. */
  moved_to?: string;
  /** The absolute path of its Markdown file. */
  file: string;
  /** That file's hash on the ledger, for an edit's `if_hash`. */
  hash: string;
  seq: number;
  /** Its text was erased for good. Its status is then `forgotten`. */
  purged: boolean;
  /** It is in the personal store, and holds in every project. */
  personal?: true;
  /** It is in every briefing, unless it is stale. */
  pinned?: true;
  /** It was pinned, and is not briefed until the owner pins its new words. */
  changed_since_pinned?: true;
  /** For a rule of the user's: the words that are served as their instruction. */
  rule?: string;
  /** For a rule with a guard: what that has done on this machine. */
  guard_counts?: GuardCounts;
  /** The rules that this one seems to contradict. */
  may_conflict_with?: string[] | undefined;
  /** An earlier version of Kedge captured it as a rule or a fix, and today's would not. No hook gives it. */
  lapsed?: true;
  /** For a candidate that would change or replace another memory. Only the owner is given it. */
  proposed?: Proposed | undefined;
  /** For an episode that is shown by id: the ids of those around it in its session. */
  neighbours?: { before: string | null; after: string | null };
}

export interface Hit {
  id: string;
  key: string | null;
  /** `map`, `canon` and `commit` hits are not memories: they come from git, with the origin `derived`. */
  kind: Kind | "map" | "canon" | "commit";
  title: string;
  snippet: string;
  tags: string[];
  freshness: Freshness;
  /** Why it is in doubt, or where its code has moved. */
  reason: string | null;
  /** The new path of something that the text names by its old one. */
  moved_to?: string;
  agent: string;
  origin: Origin | "derived";
  created_at: string;
  score: number;
  /** It is in the personal store. Its score compares only with those of other personal hits. */
  personal?: true;
  /** It comes from this file on the integration branch. */
  published?: { file: string };
  /** The ids of matches that say the same, and so are not listed. */
  duplicates?: string[];
  /** The id of a later decision or turn on its subject, which may amend it and is listed before it. */
  later?: string;
  /** As in a `MemoryView`. */
  lapsed?: true;
  /** It has no word of the query, and was found beside a match in its session. */
  beside_match?: true;
  /** With `explain`: the parts that the score is the sum of. */
  why?: Ranking;
}

/** An agent reads a restricted memory only by naming it, and a missing key does not stop a listing. */
function readable({ engine, caller }: Request, stored: Memory, byId: boolean): Memory {
  const isOwner = caller.agent === undefined;
  const memory =
    byId || !isRestricted(stored)
      ? unseal(engine, stored)
      : (isOwner && tryUnseal(engine, stored)) || { ...stored, body: "" };
  // The owner must be able to see which secret to replace.
  if (isOwner) return memory;
  return { ...withoutSecrets(engine.redact, memory), anchors: new Scrubber(engine).anchors(memory.anchors) };
}

function proposedBy(request: Request, waiting: Memory): Proposed | undefined {
  const { engine } = request;
  const all = targetsOf(waiting).flatMap((id) => {
    const entry = engine.catalog.memoryById(id);
    if (!entry) return [];
    const content = !entry.purged && engine.contentOf(entry.hash, entry.path);
    const memory = readable(request, (content && parseMemory(content)) || lostMemory(entry), false);
    const outdated = hasChangedSince(waiting, { memory, forgotten: !entry.live });
    return {
      act: waiting.extra?.proposal?.act ?? "supersede",
      id,
      title: memory.title,
      body: memory.body,
      guard: memory.guard,
      outdated,
    };
  });
  return all.find(({ outdated }) => outdated) ?? all[0];
}

function whyRetired({ purged, published, replaced, live }: MemoryEntry): string | undefined {
  if (purged) return "it was purged";
  if (published && !live) return "it is muted on this machine";
  return replaced && live ? "it was published, and its file is no longer served" : undefined;
}

/** Why a memory has lapsed, unless the owner has kept it by a pin. */
export const lapseOf = (engine: StoreEngine, memory: Memory): string | undefined =>
  pinOf(engine, memory) === "pinned" ? undefined : whyLapsed(engine, (read) => withState(engine, read), memory);

/** Never shows a file that does not match the ledger, and shows an agent the text of active memories only. */
export async function viewOf(request: Request, entry: MemoryEntry, { byId = false } = {}): Promise<MemoryView> {
  const { engine, caller, workspace } = request;
  const { content, doubt } = readVerified(engine, entry);
  const recorded = content ?? engine.contentOf(entry.hash, entry.path);
  const stored = (recorded && parseMemory(recorded)) ?? lostMemory(entry);
  const memory = readable(request, stored, byId);
  const status = !entry.live || entry.replaced ? "forgotten" : doubt ? "quarantined" : memory.status;
  const { freshness, reason, moved_to } = await workspace.verdictOf(memory);
  const lapsed = status === "active" && lapseOf(engine, memory);
  const rule = status === "active" && !lapsed && instructionOf(memory);
  const proposed = status === "candidate" && caller.agent === undefined && proposedBy(request, memory);
  const pin = status === "active" && pinOf(engine, memory);
  return {
    ...memory,
    ...(pin && { [pin === "pinned" ? pin : "changed_since_pinned"]: true }),
    ...personalMark(engine),
    ...(proposed && { proposed }),
    ...(rule && { rule }),
    ...(memory.guard &&
      status !== "candidate" && {
        guard_counts: guardCountsOf(engine, entry.id),
      }),
    ...(lapsed && { lapsed: true as const }),
    ...(caller.agent !== undefined &&
      status !== "active" && { title: "", body: "", tags: [], anchors: [], paths: undefined, guard: undefined }),
    key: memory.key ?? null,
    session: memory.session ?? null,
    status,
    freshness,
    reason: status === "quarantined" ? (doubt ?? null) : (whyRetired(entry) ?? reason),
    ...(moved_to && { moved_to }),
    file: join((entry.published && workspace.top) || engine.storePaths.root, entry.path),
    hash: entry.hash,
    seq: entry.seq,
    purged: entry.purged > 0,
  };
}
