import { claude } from "./claude/notes.ts";
import { codex } from "./codex/notes.ts";
import { gemini } from "./gemini/notes.ts";
import type { ClientName } from "./names.ts";
import type { ClientNotes } from "./shared/notes/note.ts";

/** Null for a client that keeps no notes on disk. */
export const CLIENT_NOTES: Record<ClientName, ClientNotes | null> = {
  claude,
  codex,
  gemini,
  opencode: null,
  cursor: null,
  copilot: null,
};
