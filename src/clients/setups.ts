import { claude } from "./claude/setup.ts";
import { codex } from "./codex/setup.ts";
import { copilot } from "./copilot/setup.ts";
import { cursor } from "./cursor/setup.ts";
import { gemini } from "./gemini/setup.ts";
import type { ClientName } from "./names.ts";
import { opencode } from "./opencode/setup.ts";
import type { ClientSetup } from "./shared/settings/client-setup.ts";

export const CLIENT_SETUPS: Record<ClientName, ClientSetup> = { claude, codex, gemini, opencode, cursor, copilot };
