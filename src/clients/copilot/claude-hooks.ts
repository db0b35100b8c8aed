// Copilot can run Claude Code's hooks too: VS Code the user's, with `chat.useClaudeHooks`, and the CLI a repository's.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HookEvent } from "../../model/hook-event.ts";
import { userHomeOf } from "../../platform/os/home.ts";
import type { Payload } from "../shared/hooks/client-hooks.ts";
import { optionalText } from "../shared/hooks/payload.ts";
import { homeOf } from "../shared/profile.ts";
import { copilot } from "./hooks.ts";
import { HOOKS_FILE, isVsCodeLog } from "./places.ts";
import { profile } from "./profile.ts";

/**
 * Copilot's payloads have a time, which Claude Code's lack. Should they gain one, Claude Code is still known by its
 * variable, unless that is inherited and the one that the CLI sets for its hooks is there too.
 */
export const isFromCopilot = (payload: Payload, env: NodeJS.ProcessEnv): boolean =>
  isVsCodeLog(optionalText(payload, "transcript_path") ?? "") ||
  (payload.timestamp !== undefined && (!env.CLAUDE_CODE_ENTRYPOINT || env.COPILOT_PROJECT_DIR !== undefined));

/**
 * Nothing, if Copilot's own hooks hear the event too. Otherwise it gets what hooks inject, but its session is not
 * captured, since it is not Claude Code's.
 */
export function borrowedEvent(payload: Payload, env: NodeJS.ProcessEnv): HookEvent | undefined {
  if (existsSync(join(homeOf(profile, { env, userHome: userHomeOf(env) }), HOOKS_FILE))) return undefined;
  const event = copilot.parse(payload, env);
  return event && { ...event, transcript: undefined, isJournalled: false, mayBeUnrecorded: true, hasNoServer: true };
}
