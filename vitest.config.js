import { existsSync, readFileSync, statfsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { onThisSystem } from "./test/systems.js";

const shared = {
  // Loading the source afresh in a new process for each file would take longer than the tests.
  // So files share a process, and a test must undo whatever it changes in it.
  isolate: false,
  setupFiles: ["test/support/setup.js"],
  // Optimising WebAssembly, such as PGlite's, takes longer than it saves in a test.
  execArgv: ["--liftoff-only"],
  // Tests start real processes, so the limits only catch a hang; they measure nothing.
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

/** Scratch folders go in memory, where Linux has a roomy folder there that can hold programs and TMPDIR names no other. */
function scratchInMemory() {
  const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8") : "";
  const mount = mounts.match(/^\S+ \/dev\/shm .*/gm)?.at(-1);
  if (process.env.TMPDIR || !mount || mount.includes("noexec")) return {};
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2 ** 31 ? { TMPDIR: "/dev/shm" } : {};
}

const PROJECTS = [
  // Needs only the clone.
  {
    name: "core",
    include: ["test/**/*.test.js"],
    exclude: ["test/{external,real-data}/**", "**/node_modules/**"],
    env: scratchInMemory(),
  },
  // The tests of hooks again, through the running server.
  {
    name: "served",
    include: [
      "test/hooks/{briefing,earlier-work,fail-open,fixes,hosts,inject,refresh}.test.js",
      "test/rules/{guards,scopes}.test.js",
      "test/capture/{calling-session,decision-requests,denylist,guards,matrix,outside-text,quotes,repositories,rules,switched-off}.test.js",
    ],
    env: { ...scratchInMemory(), KEDGE_TEST_ROUTE: "server" },
  },
  // Needs public packages too: the real clients, Chromium, PostgreSQL and a registry. See CONTRIBUTING.md.
  { name: "external", include: ["test/external/**/*.test.js"] },
  // Needs the fixtures that are kept outside the repository.
  { name: "real-data", include: ["test/real-data/**/*.test.js"] },
];

/** Vitest starts the largest files first. These are small and slow, and would leave the other cores idle at the end. */
const SLOW =
  /test\/(hub|faults)\/|external\/(action|ci-recipes|clients|package|hub|full-disk)|real-data\/real-sessions/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => SLOW.test(moduleId);
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig(({ mode }) => {
  // `npm run test:long` gives this mode, since cmd cannot set a variable for one command.
  if (mode === "long") process.env.KEDGE_FUZZ_RUNS = "100";
  return {
    test: {
      globalSetup: process.platform === "win32" ? ["test/support/scratch-root.js"] : [],
      // The spare worker uses the core of one that waits for the disk or a timer.
      maxWorkers: availableParallelism() + 1,
      sequence: { sequencer: SlowFirst },
      projects: PROJECTS.map((project) => ({ test: { ...shared, ...onThisSystem(project) } })),
    },
  };
});
