// One small file in each format that is imported, with every field that its reader looks at.
const AT = "2024-03-01T09:30:00Z";
const ID = "5b7f0c1e-8a34-4c0b-9d11-6f2a3e4d5c61";
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const PAGE = `---\ntitle: Caching\ndescription: Tabs: never\npermalink: caching\ntags: [redis, ops]\ncreated: ${AT}\nmetadata:\n  type: feedback\n  modified: ${AT}\n---\n# Caching\n\nDate: 2024-03-01\n\n## Status\n\nAccepted\n\n- [method] Use Redis #cache\n- pairs_with [[Cake]]\n`;

const SHARED = { memory_session_id: "m1", project: "shop", created_at: AT, created_at_epoch: Date.parse(AT) };
const OBSERVATION = {
  id: 7,
  ...SHARED,
  type: "bugfix",
  title: "Tax",
  narrative: "Up.",
  facts: '["A"]',
  concepts: '["b"]',
  files_modified: '["a.js"]',
};
const SUMMARY = { id: 1, ...SHARED, request: "Fix tax", learned: "Cents" };
const SESSION = { memory_session_id: "m1", content_session_id: "s1", platform_source: "codex" };

/** claude-mem's database, as rows by table. */
export const CLAUDE_MEM_TABLES = {
  observations: [OBSERVATION, { id: 8, ...SHARED, text: "Old.", subtitle: "Lead", merged_into_project: "shop" }],
  session_summaries: [SUMMARY],
  memory_items: [{ id: "a", project_id: "p1", server_session_id: "s2", kind: "summary", content: "Worked." }],
  projects: [{ id: "p1", name: "shop" }],
  sdk_sessions: [SESSION],
  user_prompts: [{ prompt_text: "fix it" }],
};

/** `path` is what is imported, if that is not the file itself. */
export const SOURCES = [
  { from: "jsonl", name: "a.jsonl", text: lines({ body: "One.", kind: "fix", tags: ["a"], key: "k", created_at: AT }) },
  {
    from: "claude-mem",
    name: "export.json",
    text: JSON.stringify({
      observations: [OBSERVATION],
      summaries: [SUMMARY],
      sessions: [SESSION],
      prompts: [{ prompt_text: "fix it" }],
    }),
  },
  {
    from: "server-memory",
    name: "memory.jsonl",
    text: lines(
      { type: "entity", name: "Café", entityType: "service", observations: ["Opens at eight"] },
      { type: "relation", from: "Café", to: "Staging", relationType: "deploys_to" },
    ),
  },
  {
    from: "mem0",
    name: "all.json",
    text: JSON.stringify({
      results: [
        {
          id: ID,
          memory: "Tea",
          agent_id: "a",
          run_id: "r",
          categories: ["food"],
          metadata: { type: "decision" },
          created_at: AT,
          expiration_date: "2999-01-01",
        },
      ],
    }),
  },
  {
    from: "mem0",
    name: "saved.md",
    text: `---\nid: ${ID}\ncreated_at: ${AT}\ncategories: a, b\n---\nNames are unique.\n`,
  },
  {
    from: "omc",
    name: ".omc/project-memory.json",
    path: ".omc",
    text: JSON.stringify({
      userDirectives: [{ timestamp: Date.parse(AT), directive: "Never push.", context: "Main" }],
      customNotes: [{ category: "debugging", content: "Clear the cache." }],
    }),
  },
  ...["auto-memory", "basic-memory", "markdown"].map((from) => ({
    from,
    name: "notes/a.md",
    path: "notes",
    text: PAGE,
  })),
];
