import { PLACES } from "../store/erasure/places.ts";
import { planPurge } from "../store/erasure/purge.ts";
import type { Remains } from "../store/erasure/remains.ts";
import { readMembership } from "../store/membership.ts";
import { MemoryPlan } from "../store/memory-plan.ts";
import { copyOfState, openState } from "../store/state.ts";
import type { Storage } from "../store/storage.ts";
import type { Request } from "./request.ts";

/** A client's own record of a session. The path is null where no hook reported one. */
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
  /** Candidates that quoted it or were distilled from it, and were purged with it. */
  candidates: string[];
  /** Captured episodes that repeat it, and were purged with it. */
  episodes: string[];
  /** Other memories that hold some of the text, and were left alone. */
  kept_by: string[];
  /** Kedge's own transcripts that hold the text, and were purged with it. */
  purged_transcripts: string[];
  /** The sessions that wrote it or were shown it. Kedge cannot erase these. */
  transcripts: ClientTranscript[];
  redacted: string[];
  /** The hub's project, if it was ever shareable: the next sync purges it there and on every member. */
  shared_with?: string | undefined;
}

function transcriptsOf({ site, log, waitMs }: Storage, purged: Remains[], dryRun: boolean): ClientTranscript[] {
  const state = dryRun ? copyOfState(site) : openState(site, log.info, waitMs);
  try {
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
  } finally {
    state.close();
  }
}

/** Text that must go cannot wait for a frozen store to be repaired. */
export function purge({ storage, caller }: Request, id: string, reason: string, dryRun: boolean): Promise<Purged> {
  return storage.write(
    (plan) => {
      const { seq, purged, candidates, episodes, keptBy, recordings, redacted } = planPurge(
        new MemoryPlan(storage, plan, caller),
        id,
        reason,
      );
      const wasShared = purged.some(({ revisions }) => revisions.some(({ sync_class }) => sync_class === "shareable"));
      return {
        id,
        seq,
        erased: PLACES.map(({ name }) => name),
        candidates,
        episodes,
        kept_by: keptBy,
        purged_transcripts: recordings,
        transcripts: transcriptsOf(storage, purged, dryRun),
        redacted,
        ...(wasShared && { shared_with: readMembership(storage.site)?.project }),
      };
    },
    { dryRun, urgent: true },
  );
}
