// Which test files `npm test` runs on which system. Linux runs them all. CONTRIBUTING.md says what has been run where.

/** Left out on macOS, each with its reason. */
const LINUX_ONLY = {
  "test/faults/disk.test.js": "It sets `ulimit -f` in blocks of 512 bytes, and the shell of macOS counts in 1,024",
};

/**
 * Windows runs only these files, by folder, which have passed with Windows Node under Wine. Add a file once it passes.
 * A case in them that needs `sh`, a link, a pipe, file modes or to delete an open database is left out where it stands.
 * Of the other files, some connect to a server or start PowerShell, which Wine 8 cannot, and the rest have not been tried.
 */
const ON_WINDOWS = {
  api: ["access-doors", "library", "project", "seen", "status"],
  capture: [
    "calling-session",
    "decision-requests",
    "denylist",
    "earlier-rules",
    "episodes",
    "fixes",
    "guards",
    "matrix",
    "notes",
    "outside-text",
    "powershell",
    "purge",
    "repositories",
    "rules",
    "samples",
    "shell-fetches",
    "steps",
    "switched-off",
    "transcripts-answers",
    "transcripts-codex",
    "transcripts-copilot",
    "transcripts-find",
    "transcripts-opencode",
    "transcripts-prompts",
    "transcripts",
    "trust",
    "trusted-servers",
  ],
  cli: ["commands", "config-race", "demo", "dry-run", "help", "home-repository", "proofs"],
  code: ["auto-anchor", "git-setups", "glob"],
  "code/claims": ["dependency", "imports", "manager", "rules", "upgrade"],
  "code/map": ["describe"],
  "code/syntax": ["guess", "languages"],
  docs: ["links"],
  doctor: ["freeze", "stored-secrets"],
  dreams: ["meaning", "related", "rule-parts"],
  freshness: ["bounded", "delivery", "doors", "idioms", "sentences"],
  history: ["messages"],
  hooks: ["earlier-work", "fixes", "hosts"],
  hub: ["plain-http", "spool"],
  ledger: ["canonical", "compacted", "durable", "lease", "proof", "rows", "vectors", "verify", "walk", "zstd"],
  mcp: ["clients"],
  model: ["caller", "dates", "match", "redaction-oracle", "redaction", "shell-words", "split-sentences"],
  personal: ["page"],
  published: ["format"],
  recall: ["effort", "ranking", "search", "usage"],
  "recall/guards": ["powershell"],
  review: ["capability", "command", "purge", "resolve", "rule-parts"],
  rules: ["guards"],
  scripts: ["check-patterns", "schema"],
  setup: ["inspect", "other-places", "server-hooks"],
  store: [
    "access",
    "consent",
    "erasure",
    "kept-state",
    "labelled-secrets",
    "memories",
    "memory-filter",
    "migrations",
    "misplaced-folders",
    "operations",
    "privacy",
    "purge-copies",
    "restricted",
    "sidecar",
    "sqlite-driver",
    "sqlite",
    "state-files",
    "synced-home",
    "system-files",
    "tampering",
  ],
  transcripts: ["line-ends"],
  transfer: ["import", "overwrite", "retirement", "settings", "share"],
  web: ["decisions", "sessions"],
};

const WINDOWS_FILES = {
  core: Object.entries(ON_WINDOWS).flatMap(([folder, names]) => names.map((name) => `test/${folder}/${name}.test.js`)),
  // Its servers are reached by named pipes.
  served: [],
  external: ["test/external/windows.test.js"],
};

export const LISTED_FILES = [...Object.keys(LINUX_ONLY), ...Object.values(WINDOWS_FILES).flat()];

/** A Vitest project, narrowed to what this system runs. */
export function onThisSystem(project) {
  const { name, include, exclude = [] } = project;
  if (process.platform === "darwin") return { ...project, exclude: [...exclude, ...Object.keys(LINUX_ONLY)] };
  return process.platform === "win32" ? { ...project, include: WINDOWS_FILES[name] ?? include } : project;
}
