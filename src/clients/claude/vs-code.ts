// With `chat.useClaudeHooks`, VS Code's own agent runs the hooks in Claude Code's settings.
import type { Payload } from "../shared/hooks/client-hooks.ts";
import { optionalText } from "../shared/hooks/payload.ts";

const COPILOT_FOLDER = /[\\/](?:GitHub\.copilot-chat|workspaceStorage|\.copilot)[\\/]/i;

/** Its payloads have a time, which Claude Code's lack. Should they gain one, Claude Code is still known by its variable. */
export const isFromVsCode = (payload: Payload, env: NodeJS.ProcessEnv): boolean =>
  COPILOT_FOLDER.test(optionalText(payload, "transcript_path") ?? "") ||
  (payload.timestamp !== undefined && !env.CLAUDE_CODE_ENTRYPOINT);
