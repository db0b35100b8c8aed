import { delimiter, dirname } from "node:path";
import { findOnPath } from "../../src/platform/os/programs.ts";
import { IS_WINDOWS, windowsProgram } from "../../src/platform/os/system.ts";

/** The variables that make a folder the user's home. Node on Windows gives a child the real profile unless it is told another. */
export const homeAt = (home) => ({ HOME: home, ...(IS_WINDOWS && { USERPROFILE: home }) });

export { IS_WINDOWS };

/** Cases that Windows cannot set up: they make a link or a pipe, run `sh`, or delete a database that is open. */
export const offWindows = (...cases) => (IS_WINDOWS ? [] : cases);

function systemFolders() {
  if (!IS_WINDOWS) return ["/usr/bin", "/bin"];
  const programs = [findOnPath("git", process.env), findOnPath("powershell", process.env), windowsProgram("cmd.exe")];
  return programs.filter(Boolean).map((program) => dirname(program));
}

const PATH = [dirname(process.execPath), ...systemFolders()].join(delimiter);
const { SystemRoot, PATHEXT, ComSpec } = process.env;

/** All that Node, git and a shell need, and nothing of the user's. */
export const cleanEnv = (home) => ({
  ...homeAt(home),
  PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  ...(IS_WINDOWS && { SystemRoot, PATHEXT, ComSpec }),
});
