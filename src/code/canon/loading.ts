/** A file of standing instructions. */
export interface CanonFile {
  path: string;
  /** Its front matter limits it to some files or occasions. */
  isConditional: boolean;
  /** The files that it pulls in with `@path`. */
  imports: string[];
}

interface Habits {
  /** What it loads at the start of every session, given which files the work tree has. */
  atStart(has: (path: string) => boolean): RegExp;
  /** What it loads by itself once the work calls for it. */
  later: RegExp;
  followsImports?: boolean;
}

const CLIENTS: Record<string, Habits> = {
  claude: {
    atStart: (has) =>
      ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].some(has)
        ? /^(?:CLAUDE\.md$|\.claude\/(?:CLAUDE\.md$|rules\/))/
        : /^(?:AGENTS\.md$|\.claude\/rules\/)/,
    later: /\/CLAUDE\.md$|\.claude\/rules\//,
    followsImports: true,
  },
  codex: { atStart: () => /^AGENTS\.md$/, later: /\/AGENTS\.md$/ },
  gemini: { atStart: () => /^GEMINI\.md$/, later: /\/GEMINI\.md$/, followsImports: true },
  opencode: { atStart: (has) => (has("AGENTS.md") ? /^AGENTS\.md$/ : /^CLAUDE\.md$/), later: /\/AGENTS\.md$/ },
  cursor: {
    atStart: () => /^(?:AGENTS\.md$|\.cursorrules$|\.cursor\/rules\/)/,
    later: /\/AGENTS\.md$|\.cursor\/rules\//,
  },
};

/** The files that are in this client's context for certain, and those that it would never see by itself. */
export function loadingOf(
  client: string,
  files: CanonFile[],
  has: (path: string) => boolean,
): { loaded: string[]; unseen: string[] } {
  const habits = Object.hasOwn(CLIENTS, client) ? CLIENTS[client] : undefined;
  if (!habits) return { loaded: [], unseen: [] };
  const atStart = habits.atStart(has);
  const loaded = new Set(files.filter(({ path, isConditional }) => atStart.test(path) && !isConditional && has(path)));
  // A set's loop also visits what is added on the way.
  for (const { imports } of habits.followsImports ? loaded : []) {
    for (const file of files) if (imports.includes(file.path)) loaded.add(file);
  }
  const unseen = files.filter((file) => !loaded.has(file) && !habits.later.test(file.path));
  return { loaded: [...loaded].map(({ path }) => path), unseen: unseen.map(({ path }) => path) };
}
