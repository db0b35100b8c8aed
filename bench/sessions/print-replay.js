// A replay as text for a person to read.

import { requestOf } from "./injected-text.js";
import { errorLineOf } from "./repeated-errors.js";
import { shorten } from "./text.js";

const indent = (text) => text.replace(/^/gm, "    ");

function headingOf(event) {
  const { kind, text, source, output } = event;
  if (kind === "start") return `BRIEFING (${source})`;
  if (kind === "save") return `SAVE "${event.quote}" as "${event.body}"\n  REPLY ${shorten(event.reply, 400)}`;
  const heading = `${kind.toUpperCase()}${requestOf(event) ? ", ASKED TO SAVE" : ""} ${shorten(text, 400)}`;
  return kind === "command" ? `${heading}\n  OUTPUT ${shorten(errorLineOf(output) ?? output, 300)}` : heading;
}

function eventLines(event) {
  const { kind, context, systemMessage } = event;
  if (!context && !systemMessage && kind !== "save" && kind !== "start") return [];
  const told = systemMessage && `  TO THE USER ${systemMessage}`;
  return [`  ${headingOf(event)}`, context && indent(context), told].filter(Boolean);
}

const memoryLine = ({ id, kind, status, origin, body }) =>
  `  STORED ${id} ${kind}, ${status}, ${origin}: ${shorten(body, 1200)}`;

export function replayText({ project, sessions, lastBriefing, memories, errors }) {
  const stored = memories.toReversed();
  const sessionOf = (memory) => sessions.find(({ id }) => memory.session?.includes(id));
  const storedBy = (session) => stored.filter((memory) => sessionOf(memory) === session).map(memoryLine);
  return [
    ...sessions.flatMap((session) => [
      `\n== ${session.name}`,
      ...session.events.flatMap(eventLines),
      ...storedBy(session),
    ]),
    `\n== ${project}: the last briefing`,
    ...eventLines(lastBriefing),
    ...storedBy(undefined),
    ...errors.map((line) => `  LOGGED ${line}`),
    "",
  ].join("\n");
}
