import { defineConfig } from "vitest/config";

// Tests start real processes, so the limits only catch a hang; they measure nothing.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      // Needs only the clone.
      { test: { name: "core", include: ["test/**/*.test.js"], exclude: ["test/external/**"], ...patience } },
      // Needs the outside fixtures, the real clients or a registry; see CONTRIBUTING.md.
      { test: { name: "external", include: ["test/external/**/*.test.js"], ...patience } },
    ],
  },
});
