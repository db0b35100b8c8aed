// Turns of hooked sessions wait in the state database until the store takes them. They are encrypted there,
// because they may be restricted, and a deleted row lingers in a database's file.
import { decrypt, encrypt } from "../../platform/cipher.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { queueKey } from "../home/keys.ts";
import type { StorePaths } from "../home/store-paths.ts";
import type { NewTurn } from "./turns.ts";

interface ClientSession {
  agent: string;
  session: string;
}

export interface QueuedTurn {
  row: number;
  /** Undefined if the key that it was queued under is lost. */
  turn: NewTurn | undefined;
  /** Where an earlier run, which may have been killed, meant to put it. */
  transcript: string;
  turn_seq: number;
}

const sealed = (key: Buffer, turn: NewTurn): Buffer => encrypt(key, Buffer.from(JSON.stringify(turn)), "turn");

export function enqueueTurns(
  storePaths: StorePaths,
  state: Database,
  { agent, session }: ClientSession,
  turns: NewTurn[],
): void {
  if (turns.length === 0) return;
  const key = queueKey(storePaths);
  for (const turn of turns) {
    state.run("INSERT INTO turns (agent, session, sealed) VALUES (?, ?, ?)", agent, session, sealed(key, turn));
  }
}

export const sessionsWithQueuedTurns = (state: Database): ClientSession[] =>
  state.all("SELECT DISTINCT agent, session FROM turns");

/** A session's queued turns, oldest first. A negative `limit` means no limit. */
export function queuedTurns(
  storePaths: StorePaths,
  state: Database,
  { agent, session }: ClientSession,
  limit: number,
): QueuedTurn[] {
  const sql = `SELECT rowid AS row, sealed, transcript, turn_seq FROM turns
    WHERE agent = ? AND session = ? ORDER BY rowid LIMIT ?`;
  const key = queueKey(storePaths);
  return state.all<QueuedTurn & { sealed: Buffer }>(sql, agent, session, limit).map(({ sealed, ...place }) => {
    const plain = decrypt(key, sealed, "turn");
    return { ...place, turn: plain && JSON.parse(plain.toString()) };
  });
}

export function assignTurns(state: Database, turns: QueuedTurn[], transcript: string, first: number): void {
  state.transaction(() => {
    for (const [index, { row }] of turns.entries())
      state.run("UPDATE turns SET transcript = ?, turn_seq = ? WHERE rowid = ?", transcript, first + index, row);
  });
}

export function dequeueTurns(state: Database, turns: QueuedTurn[]): void {
  const rows = JSON.stringify(turns.map(({ row }) => row));
  state.run("DELETE FROM turns WHERE rowid IN (SELECT value FROM json_each(?))", rows);
}

export function blankQueuedTurns(storePaths: StorePaths, state: Database, blank: (text: string) => string): void {
  for (const { row, turn } of sessionsWithQueuedTurns(state).flatMap((clientSession) =>
    queuedTurns(storePaths, state, clientSession, -1),
  )) {
    const clean = turn && sealed(queueKey(storePaths), { ...turn, content: blank(turn.content) });
    if (clean) state.run("UPDATE turns SET sealed = ? WHERE rowid = ?", clean, row);
  }
}
