import { defineConfig } from "vitest/config";

// Tests start real processes, so the limits only catch a hang; they measure nothing.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

const CORE = { include: ["test/**/*.test.js"], exclude: ["test/external/**", "**/node_modules/**"] };

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small CI machine.
    maxWorkers: "100%",
    projects: [
      // Needs only the clone.
      { test: { name: "core", ...CORE, ...patience } },
      // Needs the outside fixtures, the real clients or a registry; see CONTRIBUTING.md.
      { test: { name: "external", include: ["test/external/**/*.test.js"], ...patience } },
    ],
  },
});
