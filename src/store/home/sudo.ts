import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Under `sudo` with the calling user's home, goes on as that user: what root made there, they could not read.
 * Root stays root in its own home, and where it did not come by `sudo`, as in a container with a mounted home.
 */
export function leaveSudo({ SUDO_UID, SUDO_GID }: NodeJS.ProcessEnv, findHome: () => string): void {
  const user = Number(SUDO_UID);
  if (!user || process.getuid?.() !== 0) return;
  let folder = findHome();
  while (!existsSync(folder)) folder = dirname(folder);
  const { uid, gid } = statSync(folder);
  if (uid !== user) return;
  const group = Number(SUDO_GID ?? gid);
  process.setgroups?.([group]);
  process.setgid?.(group);
  process.setuid?.(user);
}
