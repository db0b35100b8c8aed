// What hooks look up at the end of a session's log, because their payloads lack it.
import { existsSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { sleep } from "../../platform/os/held-files.ts";
import type { UserFolders } from "../shared/profile.ts";
import { recordsBefore } from "../shared/session-log/json-lines.ts";
import { readTail, withOpenFile } from "../shared/session-log/log-files.ts";
import { textOf } from "../shared/session-log/record-fields.ts";
import { cliLog, cliLogs } from "./places.ts";
import { commentIn, isUsersMessage } from "./typed.ts";

const TAIL_BYTES = 256 * 1024;
/** The CLI writes its log about a tenth of a second late. */
const MOST_DELAY_MS = 1500;
const POLL_MS = 15;
const ACTIVE_MS = 60 * 60_000;

export const VS_CODE_SUBAGENT = "runSubagent";

const tailOf = (path: string): Buffer | undefined => readTail(path, TAIL_BYTES);

/** The latest records that hold a text, the last first. */
const latest = (path: string, text: string): Fields[] =>
  withOpenFile(path, (file) =>
    [...recordsBefore(file, file.size, text, Math.max(0, file.size - TAIL_BYTES))].map(([record]) => record),
  ) ?? [];

/** A subagent's hooks name only its parent. One that has no log is a subagent too, of the session whose log tells of it. */
export function sessionOfParent(user: UserFolders, parent: string): string {
  if (existsSync(cliLog(user, parent))) return parent;
  const isActive = (path: string) => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < ACTIVE_MS;
  const log = cliLogs(user).find((path) => isActive(path) && tailOf(path)?.includes(`"${parent}"`));
  return log ? basename(dirname(log)) : parent;
}

/** Waits until the CLI has logged the start of the hook that it fired at this time, and so all that came before. */
export function awaitHookRecord(path: string, firedMs: number): void {
  // A program that drives the CLI may keep its sessions elsewhere.
  if (!existsSync(dirname(path))) return;
  const isLogged = () => tailOf(path)?.includes(`"timestamp":${firedMs}`);
  const deadline = Math.min(firedMs, Date.now()) + MOST_DELAY_MS;
  while (Date.now() < deadline && !isLogged()) sleep(POLL_MS);
}

/** What the user has typed since the turn began, oldest first. */
export function lastComments(path: string): string[] {
  const tail = tailOf(path);
  if (!tail?.includes('"steering"') && !tail?.includes('"feedback"')) return [];
  const records = latest(path, "user");
  const start = records.findIndex((record) => isUsersMessage(record) && commentIn(record) === undefined);
  return (start < 0 ? records : records.slice(0, start)).flatMap((record) => commentIn(record) ?? []).reverse();
}

/** The agent's last words in the turn that has just ended. */
export function lastReply(path: string): string | undefined {
  const [last] = latest(path, '.message"').filter(
    ({ type }) => type === "user.message" || type === "assistant.message",
  );
  return (last?.type === "assistant.message" && textOf(fieldsOf(last.data).content)) || undefined;
}

/** VS Code fires the prompt hook for a subagent's task too, and does not mark it. */
export const isSubagentTask = (path: string, prompt: string): boolean =>
  latest(path, `"${VS_CODE_SUBAGENT}"`).some(
    ({ data }) => textOf(fieldsOf(fieldsOf(data).arguments).prompt)?.trim() === prompt.trim(),
  );
