// Reads a pull request through the command that the owner has named.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { KedgeError, systemCode } from "../model/errors.ts";
import type { Citations } from "../model/hub/messages.ts";
import type { Settings } from "../model/settings.ts";
import { commandFor } from "../platform/os/programs.ts";
import { idsIn } from "../recall/usage/usage.ts";
import { opaqueId } from "../store/sharing/index.ts";

const PULL_REQUEST = /https?:\/\/[\w.:/~%-]{1,300}?\/(?:pulls?|pull-requests|pullrequest|merge_requests)\/(\d{1,9})\b/;
const OUTPUT_BYTES = 4 * 1024 * 1024;

/** The fields of GitHub's and GitLab's commands and APIs. */
const answerSchema = z.object({
  body: z.string().nullish(),
  description: z.string().nullish(),
  state: z.string().nullish(),
  merged: z.boolean().nullish(),
});

export const pullRequestIn = (text: string): string | undefined => PULL_REQUEST.exec(text)?.[0];

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The variable is for runners, which have no settings: a JSON list, or words with spaces between them. */
export function forgeCommandOf({ forge_command }: Settings, env: NodeJS.ProcessEnv): string[] | null {
  const given = env.KEDGE_FORGE_COMMAND?.trim();
  if (!given) return forge_command;
  return z.array(z.string()).min(1).safeParse(jsonOrText(given)).data ?? given.split(/\s+/);
}

/** The address replaces `{url}`, or comes last. It begins with "http", so it cannot pass for a flag. */
export async function readCitations(
  command: string[],
  url: string,
  { deadline, ...where }: { cwd: string; env: NodeJS.ProcessEnv; deadline: number },
): Promise<Citations> {
  if (!/^https?:\/\/\S+$/.test(url)) {
    throw new KedgeError("INVALID_INPUT", "That is not a pull request's address.", "Give its https:// address.");
  }
  const hasPlace = command.some((word) => word.includes("{url}"));
  const [program = "", ...args] = hasPlace
    ? command.map((word) => word.replaceAll("{url}", () => url))
    : [...command, url];
  const timeout = Math.max(1, Math.ceil(deadline - Date.now()));
  const reading = promisify(execFile)(
    ...commandFor(program, args, {
      ...where,
      timeout,
      killSignal: "SIGKILL",
      maxBuffer: OUTPUT_BYTES,
    }),
  );
  reading.child.stdin?.end();
  const { stdout } = await reading.catch((cause) => {
    const reason = cause.killed ? "no answer in time" : systemCode(cause) || `exit code ${cause.code}`;
    throw new KedgeError("IO_FAILED", `The forge command failed (${reason}).`, "Check the setting forge_command.", {
      cause,
    });
  });
  const { body, description, state, merged } = answerSchema.safeParse(jsonOrText(stdout.trim())).data ?? {
    body: stdout,
  };
  const said = merged ? "merged" : state?.toLowerCase();
  const [address = url.replace(/(?<!\/)\/*([?#].*)?$/s, ""), number] = PULL_REQUEST.exec(url) ?? [];
  return {
    pull_request: opaqueId(address.toLowerCase()),
    number: number ? Number(number) : null,
    state: said === "merged" || said === "closed" ? said : "open",
    ids: idsIn(body ?? description ?? ""),
  };
}
