// Where a client keeps its settings, transcripts and notes.
import { join } from "node:path";

export interface UserFolders {
  userHome: string;
  env: Record<string, string | undefined>;
}

export const claudeHome = ({ env, userHome }: UserFolders): string =>
  env.CLAUDE_CONFIG_DIR || join(userHome, ".claude");

export const codexHome = ({ env, userHome }: UserFolders): string => env.CODEX_HOME || join(userHome, ".codex");

export const geminiHome = ({ env, userHome }: UserFolders): string => join(env.GEMINI_CLI_HOME || userHome, ".gemini");
