// What the person has typed in each session, as hashes of its sentences, so that a quote can be checked against it.
import { DAY_MS } from "../../model/dates.ts";
import { isQuestion } from "../../model/sentences.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import { sourceKey } from "../extract/finding.ts";
import type { SessionId } from "../sessions/sessions.ts";
import { sentenceHash } from "./typed.ts";

const KEPT_MS = 90 * DAY_MS;
const SESSIONS_TO_ASK = 3;
const INSTRUCTION = { fewestWords: 3, longest: 200, most: 10 };
const IN_SESSION = "agent = ? AND session = ?";

interface TypedMessage {
  /** As `hashesOf` gives them. */
  hashes: string;
  isThisTurn: boolean;
}

export const hashesOf = (sentences: string[]): string => sentences.map(sentenceHash).join(" ");

export class TypedLog {
  readonly #state: Database;
  readonly #id: [agent: string, session: string];

  constructor(state: Database, { agent, session }: SessionId) {
    this.#state = state;
    this.#id = [agent, session];
  }

  has(sentences: string[]): boolean {
    const sql = `SELECT 1 FROM typed WHERE ${IN_SESSION} AND hashes = ?`;
    return !!this.#state.get(sql, ...this.#id, hashesOf(sentences));
  }

  startTurn(): void {
    this.#state.run(`UPDATE typed SET is_this_turn = 0 WHERE ${IN_SESSION} AND is_this_turn`, ...this.#id);
  }

  add(sentences: string[]): void {
    const sql = "INSERT OR REPLACE INTO typed (agent, session, hashes, is_this_turn) VALUES (?, ?, ?, 1)";
    this.#state.run(sql, ...this.#id, hashesOf(sentences));
  }

  /** Notes a rule that the agent has forgotten on the strength of this turn's words. */
  noteRetired(id: string): void {
    const sql = `UPDATE typed SET retired = trim(retired || ' ' || ?) WHERE ${IN_SESSION} AND is_this_turn`;
    this.#state.run(sql, id, ...this.#id);
  }

  /** Takes back an earlier turn's message, and gives the rules that were retired for it. */
  takeBack(hashes: string[]): string[] {
    const sql = `DELETE FROM typed WHERE ${IN_SESSION} AND hashes = ? AND NOT is_this_turn RETURNING retired`;
    const row = this.#state.get<{ retired: string }>(sql, ...this.#id, hashes.join(" "));
    return row?.retired ? row.retired.split(" ") : [];
  }

  /** The latest first. */
  messages(): TypedMessage[] {
    const sql = `SELECT hashes, is_this_turn FROM typed WHERE ${IN_SESSION} ORDER BY rowid DESC`;
    return this.#state
      .all<{ hashes: string; is_this_turn: number }>(sql, ...this.#id)
      .map(({ hashes, is_this_turn }) => ({ hashes, isThisTurn: is_this_turn === 1 }));
  }

  /** Counts the instructions among the sentences, and gives those for which this session is the third. */
  countRepeats(sentences: string[]): string[] {
    const isInstruction = (sentence: string): boolean =>
      sentence.length <= INSTRUCTION.longest &&
      (sentence.split(" ").length >= INSTRUCTION.fewestWords || /[\u3000-\u9fff].{6}/.test(sentence)) &&
      !/^\/|:$/.test(sentence) &&
      (!isQuestion(sentence) || /^\W*(?:\w+,? )?(?:can|could|would) you\b/i.test(sentence));
    const count = `INSERT INTO instructions (hash, sessions, seen_ms) VALUES (:hash, json_array(:session), :now)
      ON CONFLICT DO UPDATE SET sessions = json_insert(sessions, '$[#]', :session), seen_ms = :now
      WHERE json_array_length(sessions) < ${SESSIONS_TO_ASK} AND instr(sessions, :session) = 0
      RETURNING json_array_length(sessions) AS count`;
    return sentences
      .filter(isInstruction)
      .slice(0, INSTRUCTION.most)
      .filter((sentence) => {
        // Hashed by its topic terms, so that "please" and the order of the words make no difference.
        const terms = topicTerms(sentence).sort();
        const values = { hash: sourceKey(...terms), session: sourceKey(...this.#id), now: Date.now() };
        return terms.length > 0 && this.#state.get<{ count: number }>(count, values)?.count === SESSIONS_TO_ASK;
      });
  }
}

/** An instruction that has been asked about stays, so that it is asked about once. */
export function dropOldTyping(state: Database): void {
  state.run("DELETE FROM typed WHERE (agent, session) NOT IN (SELECT agent, session FROM sessions)");
  const sql = `DELETE FROM instructions WHERE seen_ms < ? AND json_array_length(sessions) < ${SESSIONS_TO_ASK}`;
  state.run(sql, Date.now() - KEPT_MS);
}
