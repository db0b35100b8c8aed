// Which test files `npm test` runs on which system. Linux runs them all. CONTRIBUTING.md says what has been run where.

/** Left out on macOS, each with its reason. */
const LINUX_ONLY = {
  "test/faults/disk.test.js": "It sets `ulimit -f` in blocks of 512 bytes, and the shell of macOS counts in 1,024",
};

/**
 * Windows runs only these, which have passed with Windows Node under Wine. Most of the others start `sh`, make links,
 * named pipes or terminals, set file modes, send signals, or expect `/` in a path. Add a file once it passes.
 */
const ON_WINDOWS = ["test/**/*.test.js"];

/** A project's `include` and `exclude`, narrowed to what this system runs. */
export function onThisSystem({ name, include, exclude = [], ...project }) {
  if (process.platform === "darwin")
    return { ...project, name, include, exclude: [...exclude, ...Object.keys(LINUX_ONLY)] };
  if (process.platform !== "win32") return { ...project, name, include, exclude };
  // `served` reaches its servers by named pipes.
  const files = { core: ON_WINDOWS, served: [], external: ["test/external/windows.test.js"] };
  return { ...project, name, include: files[name] ?? include, exclude };
}
