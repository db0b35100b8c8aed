import { claude } from "./claude/hooks.ts";
import { codex } from "./codex/hooks.ts";
import { copilot } from "./copilot/hooks.ts";
import { cursor } from "./cursor/hooks.ts";
import { gemini } from "./gemini/hooks.ts";
import type { ClientName } from "./names.ts";
import { opencode } from "./opencode/hooks.ts";
import type { ClientHooks } from "./shared/hooks/client-hooks.ts";

export const CLIENT_HOOKS: Record<ClientName, ClientHooks> = { claude, codex, gemini, opencode, cursor, copilot };
