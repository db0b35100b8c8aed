// Needs Linux, and the right to mount a tmpfs.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, renameSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { diskSuite } from "../faults/disk-suite.js";
import { waitForRefreshes } from "../support/sandbox.js";

function mountOver(folder) {
  renameSync(folder, `${folder}.before`);
  mkdirSync(folder);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", folder]);
  onTestFinished(() => {
    waitForRefreshes(folder);
    execFileSync("umount", [folder]);
  });
  cpSync(`${folder}.before`, folder, { recursive: true });
}

diskSuite({
  rooms: [0, 32, 48, 72, 96, 160, 256, 4096],
  refusal: { error: expect.stringContaining("disk is full"), remedy: expect.stringContaining("Free some space") },
  prepare({ kedgeHome }) {
    mountOver(kedgeHome);
    const ballast = join(kedgeHome, "ballast");
    return (kib, work) => {
      const { bavail, bsize } = statfsSync(kedgeHome);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - kib * 1024));
      try {
        return work([]);
      } finally {
        rmSync(ballast);
      }
    };
  },
});
