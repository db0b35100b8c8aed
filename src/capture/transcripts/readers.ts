import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { TranscriptReader } from "./reader.ts";

export const READERS: TranscriptReader[] = [claude, codex, gemini];
