// `store.purge`: erases a memory's text for good, and reports where it was and which copies Kedge cannot reach.
import { isCorruptDatabase, KedgeError } from "../../model/errors.ts";
import type { PurgeInput } from "../../model/schemas/memory.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import {
  dreamsQuoting,
  placesIn,
  planPurge,
  projectsShown,
  quarantinedCopies,
  type Remains,
} from "../../store/erasure/index.ts";
import type { StorePaths } from "../../store/home/index.ts";
import { capturedPath, copyOfState, MemoryPlan, openState, SERVED, type StoreEngine } from "../../store/index.ts";
import { readMembership, refuseUnlessAuthor } from "../../store/sharing/index.ts";
import { queuedTurns, sessionsWithQueuedTurns } from "../../store/transcripts/index.ts";
import type { Request } from "../request.ts";

/** A client's own session log. The path is null where no hook reported one. */
export interface ClientTranscript {
  agent: string;
  session: string;
  path: string | null;
}

export interface Purged {
  id: string;
  seq: number;
  /** The places that were erased. */
  erased: string[];
  /** Its copies in other stores, moved or waiting to be personal, which were purged with it. */
  copies?: { id: string; store: string }[];
  /** In a dry run, the copies in broken stores. The purge will erase the rest, and then fail. */
  unreachable?: { id: string; store: string }[];
  /** Candidates that quoted the memory or were distilled from it, and were purged with it. */
  candidates: string[];
  /** Captured episodes that repeat the memory, and were purged with it. */
  episodes: string[];
  /** Other memories that hold some of the text, and were left alone. */
  kept_by: string[];
  /** Kedge's own transcripts that hold the text, and were purged with it. */
  purged_transcripts: string[];
  /** The files of dreams that name or quote the memory, which were deleted. */
  dreams: string[];
  /** The outside changes whose files were deleted from quarantine. */
  quarantined: string[];
  /** How many turns and findings that wait to be saved hold the text, and lose it. */
  pending: number;
  /** In a dry run, the titles of the candidates and episodes, by id. */
  titles?: Record<string, string> | undefined;
  /** The session logs of the sessions that wrote the memory or were shown it. Kedge cannot erase these. */
  transcripts: ClientTranscript[];
  redacted: string[];
  /** The hub's project, if the memory was ever shareable: the next sync purges it there and on every member. */
  shared_with?: string | undefined;
  /** It was published. Its file and git's history still hold it, and the team is still given it. */
  published?: true;
}

function sessionLogsOf(state: Database, purged: Remains[]): ClientTranscript[] {
  const writers = purged
    .flatMap(({ revisions }) => revisions)
    .flatMap(({ agent, session }) => (session ? { agent, session } : []));
  return state.all(
    `SELECT agent, session, nullif(transcript, '') AS path FROM (
       SELECT value ->> 'agent' AS agent, value ->> 'session' AS session FROM json_each(?)
       UNION SELECT agent, session FROM injections WHERE memory_id IN (SELECT value FROM json_each(?))
     ) LEFT JOIN sessions USING (agent, session)`,
    JSON.stringify(writers),
    JSON.stringify(purged.map(({ entry }) => entry.id)),
  );
}

/** A state that cannot be read is the erasure's to replace. */
function sessionLogsIn(project: StorePaths, purged: Remains[]): ClientTranscript[] {
  let state: Database | undefined;
  try {
    state = copyOfState(project);
    return sessionLogsOf(state, purged);
  } catch (error) {
    if (!isCorruptDatabase(error)) throw error;
    return [];
  } finally {
    state?.close();
  }
}

/** Only the project that a session ran in knows the path of its log. */
export function oncePerSession(logs: ClientTranscript[]): ClientTranscript[] {
  const bySession = new Map<string, ClientTranscript>();
  for (const log of logs) {
    const key = `${log.agent} ${log.session}`;
    if (!bySession.get(key)?.path) bySession.set(key, log);
  }
  return [...bySession.values()];
}

function countPending({ storePaths }: StoreEngine, state: Database, purged: Remains[]): number {
  const waiting = state.all<{ text: string }>(
    `SELECT (SELECT coalesce(group_concat(atom, char(10)), '') FROM json_tree(item)) AS text
     FROM (SELECT finding AS item FROM pending UNION ALL SELECT event FROM journal)`,
  );
  const turns = sessionsWithQueuedTurns(state).flatMap((speaker) => queuedTurns(storePaths, state, speaker, -1));
  const texts = [...waiting.map(({ text }) => text), ...turns.map(({ turn }) => turn?.content ?? "")];
  return texts.filter((text) => purged.some(({ passages }) => passages.foundIn(text).length > 0)).length;
}

function foundInState(
  engine: StoreEngine,
  purged: Remains[],
  dryRun: boolean,
): Pick<Purged, "transcripts" | "pending"> {
  const { storePaths, log, waitMs } = engine;
  const state = dryRun ? copyOfState(storePaths) : openState(storePaths, log.info, waitMs);
  try {
    const elsewhere = projectsShown(storePaths).flatMap((project) => sessionLogsIn(project, purged));
    return {
      transcripts: oncePerSession([...sessionLogsOf(state, purged), ...elsewhere]),
      pending: countPending(engine, state, purged),
    };
  } finally {
    state.close();
  }
}

/** Runs even on a frozen store, since text that must go cannot wait for a repair. */
export function purge(
  { engine, caller }: Pick<Request, "engine" | "caller">,
  id: string,
  { reason, all_matches }: PurgeInput,
  dryRun: boolean,
): Promise<Purged> {
  return engine.write(
    (plan) => {
      const memories = new MemoryPlan(engine, plan, caller);
      const file = engine.catalog.memory(SERVED, { id, isPublished: true })?.path;
      if (file && !engine.catalog.memoryById(id)) {
        const remedy = `Delete ${file}, and rewrite that history if you must. \`kedge forget ${id}\` mutes it here.`;
        throw new KedgeError("CONFLICT", `${id} is published, and a purge cannot reach git's history.`, remedy);
      }
      const wasPublished = file !== undefined || engine.catalog.published.choice(id).file_sha256 !== undefined;
      const planned = planPurge(memories, id, reason, all_matches ? "matches" : "copies");
      const { seq, purged, candidates, episodes, keptBy, recordings, redacted } = planned;
      const latest = purged[0]?.revisions.at(-1);
      if (latest) refuseUnlessAuthor(engine, "purge", latest);
      const wasShared = purged.some(({ revisions }) => revisions.some(({ sync_class }) => sync_class === "shareable"));
      const titles = purged.slice(1).map(({ entry, revisions }) => [entry.id, revisions.at(-1)?.title ?? ""]);
      return {
        id,
        seq,
        erased: placesIn(engine.storePaths).map(({ name }) => name),
        candidates,
        episodes,
        kept_by: keptBy,
        purged_transcripts: recordings,
        dreams: dreamsQuoting(engine, purged),
        quarantined: quarantinedCopies(engine, purged).filter((change) => capturedPath(engine.storePaths.root, change)),
        ...foundInState(engine, purged, dryRun),
        ...(dryRun && titles.length > 0 && { titles: Object.fromEntries(titles) }),
        redacted,
        ...(wasPublished && { published: true as const }),
        ...(wasShared && { shared_with: readMembership(engine.storePaths)?.project }),
      };
    },
    { dryRun, urgent: true },
  );
}
