import type { NotePlaces } from "../../clients/shared/notes/note.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import { type Finding, sourceKey } from "../extract/finding.ts";
import { isWanted } from "../extract/match-rules.ts";
import { withoutPurged } from "../extract/purged.ts";
import { enqueue } from "../save/pending.ts";
import type { Capture } from "../sessions/read-session.ts";
import { factsOf, type SessionId, Sessions } from "../sessions/sessions.ts";
import { count } from "../sessions/tally.ts";
import { changedNotes } from "./notes.ts";

/** Queues the notes that have changed since the session's startup, or since the last look. */
export function readNotes(capture: Capture, id: SessionId, places: NotePlaces): void {
  const { state, engine } = capture;
  const sessions = new Sessions(state);
  const session = sessions.get(id);
  if (!session?.notes) return;
  const { notes, failures, snapshot } = changedNotes(places, session.notes);
  if (snapshot === session.notes && failures.length === 0) return;
  const redact = (text: string): string => engine.redact(text).text;
  const wanted = notes.filter(({ source, body }) =>
    isWanted(engine.settings, session, factsOf(session), { type: "note", path: source, text: body }),
  );
  const findings = wanted.map(
    ({ source, title, body, kind, tags }): Finding => ({
      ...id,
      type: "note",
      key: sourceKey("note", source),
      kind,
      title: title && redact(title),
      body: redact(body),
      tags: tags.map(redact),
      at: undefined,
      top: session.top,
    }),
  );
  for (const { source, cause } of failures) engine.log.error(`The note ${source} was not captured: ${cause}`);
  state.transaction(() => {
    enqueue(capture, withoutPurged(new PurgeBlocklist(engine), findings));
    count(state, id.agent, { seen: notes.length, excluded: notes.length - wanted.length, failed: failures.length });
    sessions.update(id, { notes: snapshot });
  });
}
