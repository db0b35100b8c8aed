import { defineConfig } from "vitest/config";

// Tests start real processes, so the limits only catch a hang; they measure nothing.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

// Loading the source afresh in a new process for each file would take a tenth of the run.
// So files share a process, and a test must undo whatever it changes in it.
const shared = { isolate: false, setupFiles: ["test/support/setup.js"], ...patience };

const CORE = { include: ["test/**/*.test.js"], exclude: ["test/external/**", "**/node_modules/**"] };

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small CI machine.
    maxWorkers: "100%",
    projects: [
      // Needs only the clone.
      { test: { name: "core", ...CORE, ...shared } },
      // Needs the outside fixtures, the real clients or a registry; see CONTRIBUTING.md.
      { test: { name: "external", include: ["test/external/**/*.test.js"], ...shared } },
    ],
  },
});
