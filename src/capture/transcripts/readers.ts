import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import type { TranscriptReader } from "./reader.ts";

export const READERS: TranscriptReader[] = [claude, codex, gemini, opencode, cursor];
