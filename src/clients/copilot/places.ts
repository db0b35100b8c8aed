// Where Copilot keeps its files. VS Code's Copilot sessions run on the CLI's engine and use its folder; only its
// "Local" agent has session logs and payloads of its own.
import { basename, dirname, join } from "node:path";
import { localPath } from "../../platform/os/paths.ts";
import { variable } from "../../platform/os/system.ts";
import { homeOf, type UserFolders } from "../shared/profile.ts";
import { isWithin, jsonLinesIn, namesIn, readHead } from "../shared/session-log/log-files.ts";
import { parseFields, textOf } from "../shared/session-log/record-fields.ts";
import { profile } from "./profile.ts";

/** Kedge's hooks, from Copilot's home. The CLI and VS Code both load every file of that folder. */
export const HOOKS_FILE = join("hooks", "kedge.json");

const CLI_LOG = "events.jsonl";
const VS_CODE_LOGS = join("GitHub.copilot-chat", "transcripts");
const HEAD_BYTES = 4096;

export const headOf = (path: string): string => readHead(path, HEAD_BYTES) ?? "";

const sessionsFolder = (user: UserFolders): string => join(homeOf(profile, user), "session-state");

export const cliLog = (user: UserFolders, session: string): string => join(sessionsFolder(user), session, CLI_LOG);

export const cliLogs = (user: UserFolders): string[] => namesIn(sessionsFolder(user)).map((id) => cliLog(user, id));

export const isVsCodeLog = (path: string): boolean => /[\\/]GitHub\.copilot-chat[\\/]/i.test(path);

/** The folder that a workspace has open, given its storage. A workspace of several folders, or a remote one, has none. */
function folderOfStorage(storage: string): string | undefined {
  const url = textOf(parseFields(headOf(join(storage, "workspace.json")))?.folder);
  return url?.startsWith("file:") ? localPath(url) : undefined;
}

/** VS Code's session log does not name its project, but it lies in the storage of its workspace. */
export const folderOfVsCodeLog = (path: string): string | undefined =>
  basename(dirname(path)) === basename(VS_CODE_LOGS) ? folderOfStorage(join(path, "../../..")) : undefined;

function applicationsFolder({ userHome, env }: UserFolders): string {
  if (process.platform === "win32") return variable(env, "APPDATA") || join(userHome, "AppData", "Roaming");
  if (process.platform === "darwin") return join(userHome, "Library", "Application Support");
  return env.XDG_CONFIG_HOME || join(userHome, ".config");
}

export function vsCodeLogs(folders: string[], user: UserFolders): string[] {
  return ["Code", "Code - Insiders"].flatMap((edition) => {
    const workspaces = join(applicationsFolder(user), edition, "User", "workspaceStorage");
    return namesIn(workspaces).flatMap((id) => {
      const logs = jsonLinesIn(join(workspaces, id, VS_CODE_LOGS));
      return logs.length > 0 && isWithin(folders, folderOfStorage(join(workspaces, id))) ? logs : [];
    });
  });
}
