import { dirname } from "node:path";
import { isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import type { TranscriptClass } from "../../model/vocabulary.ts";
import type { StoreEngine } from "../engine.ts";
import { checkFolder } from "../write/path-checks.ts";
import type { Plan } from "../write/plan.ts";
import { findStoreFile } from "../write/store-files.ts";
import { keyName } from "./turns.ts";

interface Start {
  id: string;
  actor: string;
  classification: TranscriptClass;
  retention_days: number;
  /** The client's session, if hooks record it. */
  session?: string | undefined;
}

export function planStart(engine: StoreEngine, plan: Plan, start: Start): { seq: number; path: string } {
  const { id, actor, classification, retention_days, session } = start;
  const { root } = engine.storePaths;
  const started_at = isoTime(Date.now());
  const path = `sessions/${started_at.slice(0, 10)}/${id}.binlog`;
  plan.access.enforce(actor, path, "put");
  checkFolder(root, dirname(path));
  if (engine.catalog.transcripts.byId(id) || findStoreFile(root, path) || findStoreFile(root, `${path}.zst`)) {
    throw new KedgeError("CONFLICT", `The transcript ${id} has been started before.`, "Choose another id.");
  }
  if (classification === "restricted") engine.keys.obtain(keyName(id));
  const source: Record<string, string> = session === undefined ? {} : { client_session: session };
  const extra = { session_id: id, started_at, classification, retention_days, actor, ...source };
  return { seq: plan.record({ actor, op: "session.start", path, content_sha256: "", extra }), path };
}
