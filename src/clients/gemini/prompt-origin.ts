// Gemini CLI's payloads do not say who wrote a prompt, so the hook looks at what else the client leaves.
import { readFileSync } from "node:fs";
import { systemCode } from "../../model/errors.ts";
import { parseFields, textOf } from "../shared/session-log/fields.ts";
import { withOpenFile } from "../shared/session-log/log-files.ts";
import { logOf } from "./terminal-log.ts";

const LOG_TAIL_BYTES = 32 * 1024;
/** The client logs a line as it is entered. An older one is not this prompt's. */
const LOGGED_WITHIN_MS = 60_000;
/** A shell or two may stand between the client and its hook. */
const MOST_ANCESTORS = 3;

/** The `/name arguments` that expanded to this prompt, from the client's log of what was typed. */
export function typedCommand(session: string, sessionLog: string, prompt: string): string | undefined {
  const tail = withOpenFile(logOf(sessionLog), (file) =>
    file.read(Math.max(0, file.size - LOG_TAIL_BYTES), LOG_TAIL_BYTES).toString(),
  );
  const entries = (tail?.match(/^ {2}\{$.*?^ {2}\}/gms) ?? []).filter((entry) => entry.includes(session));
  const { message, timestamp } = parseFields(entries.at(-1) ?? "") ?? {};
  const typed = textOf(message) ?? "";
  const isRecent = Math.abs(Date.now() - Date.parse(textOf(timestamp) ?? "")) < LOGGED_WITHIN_MS;
  return isRecent && /^\/[\w:.-]+(\s|$)/.test(typed) && !prompt.startsWith(typed) ? typed : undefined;
}

function promptIn(words: string[]): string | undefined {
  const at = words.findIndex((word) => /^(-p|--prompt)(=|$)/.test(word));
  return at < 0 ? undefined : (/=(.*)/s.exec(words[at] ?? "")?.[1] ?? words[at + 1] ?? "");
}

/** What the client that runs this hook was given with `-p`. Only Linux shows that without starting a process. */
export function givenPrompt(): string | undefined {
  try {
    for (let [id, depth] = [process.ppid, 0]; id > 0 && depth < MOST_ANCESTORS; depth++) {
      const words = readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0");
      const client = words.findIndex((word) => /^(\S*\/)?gemini(\.js)?$/.test(word));
      // The hook's own command line ends in the client's name too.
      if (client >= 0 && words[client - 1] !== "hook") return promptIn(words.slice(client));
      id = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
    }
  } catch (error) {
    if (!systemCode(error)) throw error;
  }
  return undefined;
}
