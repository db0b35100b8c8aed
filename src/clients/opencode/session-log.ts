// Reads OpenCode's sessions, from its database or from an export.
import { basename, join, resolve } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { Collector, STRETCH_BYTES } from "../shared/session-log/collector.ts";
import {
  holdsNoSession,
  isWithin,
  notASessionLog,
  type OpenFile,
  withOpenFile,
} from "../shared/session-log/log-files.ts";
import type { FindOptions, SessionLogFile, SessionLogReader, Stretch } from "../shared/session-log/reader.ts";
import { objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";
import { OpenCodeDatabase, type Position } from "./log-database.ts";
import { factsIn, type Message, readMessage } from "./log-messages.ts";

/** An export is one JSON document, which can only be read whole. */
const MAX_EXPORT_BYTES = 64 * 1024 * 1024;
const STRETCH_MESSAGES = 1000;

const isDatabase = (file: OpenFile): boolean => file.read(0, 15).toString() === "SQLite format 3";

const cursorAt = ([created, id]: Position): string => JSON.stringify({ created, id });

function positionIn(cursor: string | undefined): Position {
  const { created, id } = parseFields(cursor ?? "") ?? {};
  return typeof created === "number" && typeof id === "string" ? [created, id] : [-1, ""];
}

/** Rows change in place until their message is complete. */
function isUnfinished({ info, parts }: Message): boolean {
  if (info.role === "user") return parts.length === 0;
  return info.role === "assistant" && !fieldsOf(info.time).completed && !info.finish && !info.error;
}

function readDatabase(database: OpenCodeDatabase, session: string, from: Position): Stretch {
  const out = new Collector();
  const info = database.session(session);
  if (info) out.facts = factsIn(info);
  let position = from;
  for (let count = 0, bytes = 0; count < STRETCH_MESSAGES && bytes < STRETCH_BYTES; count++) {
    const message = database.messageAfter(session, position);
    // An unfinished message that a later answer follows was cut off, and will never be finished.
    const mustWait =
      !message || (isUnfinished(message) && !database.hasAnswerAfter(session, [message.created, message.id]));
    if (mustWait) return out.stretch(cursorAt(position), true);
    readMessage(message, out);
    position = [message.created, message.id];
    bytes += message.bytes;
  }
  return out.stretch(cursorAt(position), false);
}

function exportIn(file: OpenFile, path: string): Fields | undefined {
  if (file.size > MAX_EXPORT_BYTES) throw notASessionLog(`${path} is larger than 64 MiB, the limit for an export.`);
  const document = parseFields(file.read(0, file.size).toString());
  return Array.isArray(document?.messages) ? document : undefined;
}

function readExport(document: Fields, from: Position): Stretch {
  const out = new Collector();
  out.facts = factsIn(fieldsOf(document.info));
  const messages = objectsIn(document.messages).map((entry): Message => {
    const info = fieldsOf(entry.info);
    const stated = fieldsOf(info.time).created;
    const created = typeof stated === "number" ? stated : Number.NaN;
    return { id: textOf(info.id) ?? "", created, info, parts: objectsIn(entry.parts) };
  });
  const unread = messages.slice(messages.findIndex(({ id }) => id !== "" && id === from[1]) + 1);
  for (const message of unread) readMessage(message, out);
  const last = unread.at(-1);
  return out.stretch(cursorAt(last ? [last.created, last.id] : from), true);
}

function sessionsInDatabase(path: string, folders?: string[], options: FindOptions = {}): SessionLogFile[] {
  const sessions = OpenCodeDatabase.use(path, (database) =>
    database
      .topSessions(options.sinceMs ?? 0)
      .filter(
        ({ id, directory }) =>
          !folders ||
          isWithin(folders, directory) ||
          (options.withVisitors && folders.some((folder) => database.holds(id, basename(folder)))),
      ),
  );
  if (!sessions) throw notASessionLog(`${path} is not an OpenCode database of a form that Kedge knows.`);
  return sessions.map(({ id }) => ({ session: id, path }));
}

export const opencode: SessionLogReader = {
  read({ session, path }, cursor) {
    const from = positionIn(cursor);
    const nothing = new Collector();
    const stretch = withOpenFile(path, (file) => {
      if (file.size === 0) return undefined;
      const document = isDatabase(file) ? undefined : exportIn(file, path);
      const read = document
        ? readExport(document, from)
        : OpenCodeDatabase.use(path, (database) => readDatabase(database, session, from));
      if (!read) nothing.counts.unknown++;
      return read;
    });
    return stretch ?? nothing.stretch(cursor ?? "", true);
  },

  find(folders, { userHome, env }, options) {
    const data = env.XDG_DATA_HOME || join(userHome, ".local", "share");
    const path = resolve(data, "opencode", env.OPENCODE_DB || "opencode.db");
    return withOpenFile(path, isDatabase) ? sessionsInDatabase(path, folders, options) : [];
  },

  inFile(path, folders) {
    if (withOpenFile(path, isDatabase)) return sessionsInDatabase(path, folders);
    const session = textOf(fieldsOf(withOpenFile(path, (file) => exportIn(file, path))?.info).id);
    if (!session) throw holdsNoSession(path, "opencode");
    return [{ session, path }];
  },
};
