import { Bars } from "../store/erasure/bars.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { changedNotes, type NotePlaces } from "./notes/notes.ts";
import { enqueue } from "./pending.ts";
import { withoutPurged } from "./purged.ts";
import type { Capture } from "./read-session.ts";
import { factsOf, type SessionId, Sessions } from "./sessions.ts";
import { count } from "./tally.ts";
import { isWanted } from "./wanted.ts";

/** Queues the notes that have changed since the session's startup, or since the last look. */
export function readNotes(capture: Capture, id: SessionId, places: NotePlaces): void {
  const { state, storage } = capture;
  const sessions = new Sessions(state);
  const session = sessions.get(id);
  if (!session?.notes) return;
  const { notes, failures, snapshot } = changedNotes(places, session.notes);
  if (snapshot === session.notes && failures.length === 0) return;
  const redact = (text: string): string => storage.redact(text).text;
  const wanted = notes.filter(({ source, body }) =>
    isWanted(storage.settings, session, factsOf(session), { type: "note", path: source, text: body }),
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
  for (const { source, cause } of failures) storage.log.error(`The note ${source} was not captured: ${cause}`);
  state.transaction(() => {
    enqueue(capture, withoutPurged(new Bars(storage), findings));
    count(state, id.agent, { seen: notes.length, excluded: notes.length - wanted.length, failed: failures.length });
    sessions.update(id, { notes: snapshot });
  });
}
