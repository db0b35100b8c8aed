// What people and agents really wrote. Its publishers have taken the secrets out, so any removal is a false one.
import { join } from "node:path";
import { projectsIn, readJsonLines, readSessions } from "../sessions/data.js";

function textsOf({ message, payload }) {
  if (["user_message", "agent_message"].includes(payload?.type)) return [payload.message];
  const content = message?.content ?? [];
  return typeof content === "string"
    ? [content]
    : content.filter(({ type }) => type === "text").map(({ text }) => text);
}

/** Every distinct prompt, reply and statement, given the folder of the sessions. */
export function readRealTexts(data) {
  const texts = new Set();
  for (const project of projectsIn(data)) {
    for (const { records } of readSessions(data, project)) for (const text of records.flatMap(textsOf)) texts.add(text);
  }
  for (const file of ["statements.jsonl", "live.jsonl"]) {
    for (const { text } of readJsonLines(join(data, "..", "statements", file))) texts.add(text);
  }
  return [...texts].filter(Boolean);
}
