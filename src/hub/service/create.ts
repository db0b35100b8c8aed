// Saves a memory on the hub for a program that has no store, with the same rules for keys and repeats as `remember`.
import { KedgeError } from "../../model/errors.ts";
import type { ChangeResult, CreateRequest, SharedMemory } from "../../model/hub/messages.ts";
import type { OutputOf } from "../../model/hub/routes.ts";
import { defaultTitle, hasOwnTitle } from "../../model/text.ts";
import { newMemoryId, newRevision, textHash } from "../../store/index.ts";
import { planChanges } from "./changes.ts";
import { keyHash, pack, scrubberFor, unpack } from "./content.ts";
import { LogWriter } from "./log-writer.ts";
import type { Member } from "./members.ts";
import type { HubDatabase } from "./sql.ts";

const AGENT_CHARS = 40;

interface Known {
  memory: SharedMemory;
  /** 0 for a candidate. */
  version: number;
}

/** The memory with this key, or else one with this text, published or waiting. */
async function findKnown({ sql, member }: LogWriter, { key, body, title }: CreateRequest): Promise<Known | undefined> {
  const rows = await sql.rows<{ content: string; version: number }>(
    `(SELECT content, version FROM memories WHERE project = $1 AND key_hash = $2 AND state = 'active' LIMIT 1)
     UNION ALL (SELECT content, version FROM memories WHERE project = $1 AND text_hash = $3 AND state = 'active' LIMIT 50)
     UNION ALL (SELECT content, 0 FROM candidates WHERE project = $1 AND text_hash = $3 AND base = 0 AND content IS NOT NULL)`,
    member.project,
    key === undefined ? null : keyHash(key),
    textHash(body),
  );
  return rows
    .map(({ content, version }) => ({ memory: unpack(content).memory, version }))
    .find(({ memory }) => {
      if (key !== undefined && memory.key !== undefined) return memory.key === key;
      return title === undefined || !hasOwnTitle(memory) || memory.title === title;
    });
}

function revised(known: SharedMemory, { key, body, title, kind, tags }: CreateRequest): SharedMemory {
  const isTwin = key === undefined || key !== known.key;
  const words = isTwin ? known.body : body;
  return {
    ...known,
    key: known.key ?? key,
    body: words,
    title: title ?? (hasOwnTitle(known) ? known.title : defaultTitle(words)),
    kind: isTwin ? known.kind : (kind ?? known.kind),
    tags: isTwin ? known.tags : (tags ?? known.tags),
    // Anchors are evidence for the old words, so new words drop them.
    anchors: words === known.body ? known.anchors : [],
  };
}

export function createMemory(database: HubDatabase, member: Member, given: CreateRequest): Promise<OutputOf<"create">> {
  const scrub = scrubberFor(member);
  const request = {
    kind: given.kind,
    body: scrub.body(given.body),
    title: given.title && scrub.line(given.title),
    tags: given.tags && scrub.tags(given.tags),
    key: given.key && scrub.name(given.key),
  };
  const redacted = scrub.kinds;
  const writer = { agent: member.name.slice(0, AGENT_CHARS), origin: "agent", rev: newRevision() } as const;
  const fresh: SharedMemory = {
    ...request,
    ...writer,
    id: newMemoryId(),
    parents: [],
    kind: request.kind ?? "fact",
    title: request.title ?? defaultTitle(request.body),
    tags: request.tags ?? [],
    anchors: [],
    audience: "project",
    created_at: new Date().toISOString(),
    status: "active",
  };
  return LogWriter.run(database, member, async (log) => {
    const known = await findKnown(log, request);
    const next = known && revised(known.memory, request);
    if (known && (known.version === 0 || JSON.stringify(next) === JSON.stringify(known.memory))) {
      return { id: known.memory.id, outcome: known.version ? "unchanged" : "held", version: known.version, redacted };
    }
    const memory = next ? { ...next, ...writer, parents: [next.rev] } : fresh;
    const put = {
      op: "put" as const,
      id: memory.id,
      base: known?.version ?? 0,
      packed: pack(memory, member.name),
      redacted,
    };
    const [result] = (await planChanges(log, [put])) as [ChangeResult];
    if (result.outcome === "refused") throw new KedgeError("CONFLICT", result.reason as string, "Send it again then.");
    if (result.outcome === "unchanged" && !known) {
      throw new KedgeError("CONFLICT", "This text was rejected or forgotten before.", "Ask a curator to save it.");
    }
    return { ...result, redacted };
  });
}
