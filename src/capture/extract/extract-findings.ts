import { toKedgeError } from "../../model/errors.ts";
import { type SessionEvent, type SessionFacts, startsTurn } from "../../model/session-event.ts";
import type { TaskRun } from "../../recall/commands/runs.ts";
import type { Citation } from "../../recall/usage/usage.ts";
import { momentOf, PurgeBlocklist } from "../../store/erasure/index.ts";
import { EVERY_AGENT, redactName, type StoreEngine } from "../../store/index.ts";
import type { Boundary } from "../boundaries/boundary.ts";
import { type OwnTurns, ownTurns } from "../boundaries/own-turns.ts";
import { isUnattended, type Session } from "../sessions/sessions.ts";
import { progressWithoutDenied } from "./denied.ts";
import { Extractor, type SessionProgress } from "./extractor.ts";
import type { Finding } from "./finding.ts";
import { isWanted } from "./match-rules.ts";
import { isOutside } from "./outside-tools.ts";
import { progressWithoutPurged, withoutPurged } from "./purged.ts";

interface Extracted {
  findings: Finding[];
  citations: Citation[];
  runs: TaskRun[];
  /** The events that a transcript may keep. */
  said: SessionEvent[];
  progress: SessionProgress;
  turns: OwnTurns["turns"];
  excluded: number;
  failed: number;
}

function knownKey(
  { catalog }: StoreEngine,
  blocklist: PurgeBlocklist,
  agent: string,
  keys: string[],
  at?: string,
): string | undefined {
  const known = keys.find((key) => blocklist.hasSource(key) || catalog.memory(EVERY_AGENT, { key }));
  if (known || !at) return known;
  if (blocklist.hasSource(momentOf(agent, at))) return momentOf(agent, at);
  const createdIn = [[Date.parse(at), Date.parse(at)]] as const;
  return (
    catalog.memory({ ...EVERY_AGENT, agent, kind: "episode" }, { origin: "captured", createdIn })?.key ?? undefined
  );
}

/** The findings, citations and task runs that a run of events gives this store. Nothing is written. */
export function extractFindings(
  engine: StoreEngine,
  session: Session,
  recorded: SessionEvent[],
  facts: SessionFacts,
  boundary: Boundary,
): Extracted {
  const { agent, top } = session;
  const blocklist = new PurgeBlocklist(engine);
  const progress: SessionProgress = { failures: [], isExposed: false, ...JSON.parse(session.progress || "{}") };
  // Hooks may have seen outside text that the session log does not show. Backfill has only the session log's order.
  progress.isExposed ||= session.is_exposed === 1;
  const { events, places, turns } = ownTurns(recorded, progress.places, boundary);
  progress.places = places;
  const isBegunHere = boundary.startSide === "own";
  // The session log's branch is that of wherever the session was last.
  const branch = isBegunHere && places?.cwd !== "other" ? facts.branch : undefined;
  const origin = {
    agent,
    session: session.session,
    top,
    cwd: isBegunHere ? (facts.cwd ?? session.cwd) : top,
    branch: session.branch || (branch && redactName(engine, branch)),
    isUnattended: isUnattended(session, facts),
    knownKey: (keys: string[], at: string | undefined) => knownKey(engine, blocklist, agent, keys, at),
  };
  const extractor = new Extractor(origin, progress, (text) => engine.redact(text).text);
  const said: SessionEvent[] = [];
  let excluded = 0;
  let failed = 0;
  for (const event of events) {
    progress.isExposed ||= isOutside(event, engine.settings.trusted_servers);
    if (event.type === "rewind") extractor.take(event);
    if (event.type === "outside" || event.type === "rewind" || event.type === "read") continue;
    if (event.type === "excluded" || !isWanted(engine.settings, session, facts, event)) {
      excluded++;
      if (startsTurn(event)) extractor.skipTurn();
      continue;
    }
    try {
      extractor.take(event);
      if (progress.turn && !(event.type === "prompt" && event.isRulesOnly)) said.push(event);
    } catch (error) {
      // Skip the event: it would fail again at every turn, and nothing after it would ever be read.
      failed++;
      engine.log.error(`A ${agent} ${event.type} was not captured. ${toKedgeError(error).message}`);
    }
  }
  const findings = withoutPurged(blocklist, extractor.finish());
  return {
    findings,
    citations: extractor.citations,
    runs: extractor.runs,
    said,
    progress: progressWithoutDenied(engine, progressWithoutPurged(blocklist, progress)),
    turns,
    excluded,
    failed,
  };
}
