import { profile as claude } from "./claude/profile.ts";
import { profile as codex } from "./codex/profile.ts";
import { profile as copilot } from "./copilot/profile.ts";
import { profile as cursor } from "./cursor/profile.ts";
import { profile as gemini } from "./gemini/profile.ts";
import type { ClientName } from "./names.ts";
import { profile as opencode } from "./opencode/profile.ts";
import type { ClientProfile } from "./shared/profile.ts";

export const PROFILES: Record<ClientName, ClientProfile> = { claude, codex, gemini, opencode, cursor, copilot };
