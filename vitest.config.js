import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// Tests start real processes, so the limits only catch a hang; they measure nothing.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

// Loading the source afresh in a new process for each file would take a tenth of the run.
// So files share a process, and a test must undo whatever it changes in it.
const shared = { isolate: false, setupFiles: ["test/support/setup.js"], ...patience };

const CORE = { include: ["test/**/*.test.js"], exclude: ["test/external/**", "**/node_modules/**"] };

/** Vitest starts the largest files first. These are small and slow, and would leave the other cores idle at the end. */
const SLOW = /test\/(hub|faults)\/|external\/(clients|package|hub|full-disk|real-sessions)/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => SLOW.test(moduleId);
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small CI machine.
    maxWorkers: "100%",
    sequence: { sequencer: SlowFirst },
    projects: [
      // Needs only the clone.
      { test: { name: "core", ...CORE, ...shared } },
      // Needs the outside fixtures, the real clients or a registry; see CONTRIBUTING.md.
      { test: { name: "external", include: ["test/external/**/*.test.js"], ...shared } },
    ],
  },
});
