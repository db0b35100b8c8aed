// Vitest's global setup on Windows, where a folder cannot be removed while a test has left a database in it open.
// All scratch folders go into one, which is removed when the workers have ended.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function setup() {
  // The temporary folder may be given by its short name, such as RUNNER~1, which git would not use.
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "kedge-")));
  const profile = join(root, "profile");
  mkdirSync(profile);
  // A test that names no profile must not get the user's.
  Object.assign(process.env, { TEMP: root, TMP: root, USERPROFILE: profile });
  process.once("exit", () => {
    try {
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      console.warn(`${root} was left behind: ${error.message}`);
    }
  });
}
