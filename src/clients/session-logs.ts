import { claude } from "./claude/session-log.ts";
import { codex } from "./codex/session-log.ts";
import { copilot } from "./copilot/session-log.ts";
import { cursor } from "./cursor/session-log.ts";
import { gemini } from "./gemini/session-log.ts";
import type { ClientName } from "./names.ts";
import { opencode } from "./opencode/session-log.ts";
import type { SessionLogReader } from "./shared/session-log/reader.ts";

export const SESSION_LOGS: Record<ClientName, SessionLogReader> = { claude, codex, gemini, opencode, cursor, copilot };
