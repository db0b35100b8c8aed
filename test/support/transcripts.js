import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SESSION_LOGS } from "../../src/clients/session-logs.ts";
import { scratchDir, writeFiles } from "./sandbox.js";

export const readerOf = (client) => SESSION_LOGS[client];

/** The text of a sample. The clients wrote these, except Cursor's, which follows its documented format. */
export const sample = (client, name) =>
  readFileSync(new URL(`../fixtures/transcripts/${client}/${name}`, import.meta.url), "utf8");

export const jsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function saved(content, name = "session.jsonl") {
  const folder = scratchDir();
  writeFiles(folder, { [name]: content });
  return join(folder, name);
}

/** Reads to the end, as capture does. Leaves out what only places a turn: reads and positions. */
export function readAll(client, path, { cursor, session = "session" } = {}) {
  const all = { events: [], facts: {}, unknown: 0, failed: 0, steps: 0, cursor };
  for (let isAtEnd = false; !isAtEnd; all.steps++) {
    const stretch = readerOf(client).read({ session, path }, all.cursor);
    all.events.push(...stretch.events.filter(({ type }) => type !== "read").map(({ position, ...event }) => event));
    Object.assign(all.facts, stretch.facts);
    all.unknown += stretch.counts.unknown;
    all.failed += stretch.counts.failed;
    ({ cursor: all.cursor, isAtEnd } = stretch);
  }
  return all;
}

const OUTCOMES = { true: "failed", false: "worked", undefined: "ran" };

/** One short line an event. */
export const told = (events) =>
  events.map(({ type, source, isMidTurn, text, path, tool, command, undone, question, answer }) => {
    if (question) return `answer: ${question} ${answer}`;
    if (command) return `${OUTCOMES[command.failed]}: ${command.text}`;
    return `${source ?? (isMidTurn ? "mid-turn" : type)}: ${text ?? path ?? tool ?? undone.map(({ text }) => text)}`;
  });
