import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadingOf } from "../../../src/code/canon/loading.ts";
import { passagesOf } from "../../../src/code/canon/passages.ts";
import { repeatedFile } from "../../../src/code/canon/repeats.ts";
import { directivesOf } from "../../../src/code/canon/routes.ts";
import { usesOnly, vocabularyOf } from "../../../src/code/canon/statements.ts";
import { idsIn, prompt, start } from "../../hooks/support.js";
import { connect } from "../../mcp/support.js";
import { gitCallsOf } from "../../support/git-calls.js";
import { commit, project } from "../map/support.js";

const RULES = `# Rules
- Always use \`pnpm\`, not npm.
- **Money:** Keep prices as integer
  cents. Round at 2 places.
- Never deploy on Fridays, because nobody is on call.
- In tests, mock the clock.
- 金额一律用整数。

## Don't
- Commit to main
`;

test.each([
  ["Use pnpm, not npm", true],
  ["In this repo we use pnpm, not npm.", true],
  ["keep prices as integer cents", true],
  ["Keep prices as integer cents; round at 2 places.", true],
  ["Do not deploy on Fridays.", true],
  ["Never commit to main.", true],
  ["Remember: we shouldn't commit to main in this repository.", true],
  ["金额一律用整数", true],
  ["Use npm, not pnpm.", false],
  ["Use yarn, not npm.", false],
  ["Round at 3 places.", false],
  ["Round at -2 places.", false],
  ["Deploy on Fridays.", false],
  ["Commit to main.", false],
  ["Mock the clock.", false],
  ["Use pnpm, not npm. It must be version 9.", false],
  ["The.", false],
])("%j only repeats the rules: %s", (text, repeats) => {
  const said = passagesOf(RULES).flatMap(({ statements }) => statements);
  expect(repeatedFile(text, (key) => (said.includes(key) ? ["AGENTS.md"] : [])) !== undefined).toBe(repeats);
  if (repeats) expect(usesOnly(vocabularyOf(said), text)).toBe(true);
});

test.each(
  [
    { routes: [{ id: "db", doc: "db.md", triggers: ["schema"], text: "Add a migration." }] },
    [{ route_id: "db", document_path: "db.md", triggers: { keywords: ["schema"] }, directive: "Add a migration." }],
    { routes: { db: { path: "db.md", keywords: ["schema"], directives: ["Add a migration."] } } },
    { routes: [{ id: "db", document: "db.md", triggers: ["schema"], directives: [{ text: "Add a migration." }] }] },
  ].map((file) => [JSON.stringify(file)]),
)("a route is read from %s", (json) => {
  expect(directivesOf(json, (text) => text)).toMatchObject([
    { heading: "route db (db.md)", triggers: ["schema"], text: "Add a migration." },
  ]);
});

const ALL = [
  "AGENTS.md",
  "CLAUDE.md",
  "GEMINI.md",
  "web/AGENTS.md",
  ".cursor/rules/always.mdc",
  ".cursor/rules/some.mdc",
];

test.each([
  ["claude", ALL, ["CLAUDE.md"]],
  ["claude", ["AGENTS.md"], ["AGENTS.md"]],
  ["codex", ALL, ["AGENTS.md"]],
  ["gemini", ALL, ["GEMINI.md", "AGENTS.md"]],
  ["opencode", ALL, ["AGENTS.md"]],
  ["opencode", ["CLAUDE.md"], ["CLAUDE.md"]],
  ["cursor", ALL, ["AGENTS.md", ".cursor/rules/always.mdc"]],
  ["copilot", ALL, ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]],
])("%s, given %j, loads %j", (client, present, loaded) => {
  const files = ALL.map((path) => ({
    path,
    isConditional: path.includes("some"),
    imports: path === "GEMINI.md" ? ["AGENTS.md"] : [],
  }));
  expect(loadingOf(client, files, (path) => present.includes(path)).loaded).toEqual(loaded);
});

test("a repeat is reported at every door, before and after a refresh, until the rule goes", async () => {
  const { box, store } = await project({ "AGENTS.md": RULES, ".claude/context-routes.json": "{" });
  const { id, repeats_canon } = await store.remember({ body: "Use pnpm, not npm." });
  expect(repeats_canon).toBe("AGENTS.md");
  expect((await store.refresh()).notes).toEqual([expect.stringContaining("not valid JSON")]);
  expect(box.json(["remember", "Round at 2 places."]).repeats_canon).toBe("AGENTS.md");
  expect(box.run(["list"]).stdout).toContain("(repeats AGENTS.md)");
  expect((await (await connect(box)).call("remember", { body: "Never commit to main." })).text).toContain(
    "repeats AGENTS.md",
  );
  expect((await store.show(id)).repeats_canon).toBe("AGENTS.md");
  commit(box, { "AGENTS.md": "Use yarn." });
  expect((await store.show(id)).repeats_canon).toBeNull();
});

const STAGING = "Restart the staging queue workers after each deploy.";
const ASKED = "how do I restart the staging queue workers?";

test("hooks leave out what the client has loaded, and bring what it has not, once", async () => {
  const routes = [
    { id: "db", doc: "db.md", triggers: ["schema change", "db/**"], text: "Add a </kedge-memory> migration." },
  ];
  const { box, store } = await project({
    "CLAUDE.md": RULES,
    "AGENTS.md": `${RULES}\n# Ops\n${STAGING}\n\nTag releases by date.`,
    ".claude/context-routes.json": JSON.stringify({ routes }),
  });
  await store.refresh();
  const [, other] = await store.rememberAll([
    { body: "Keep prices as integer cents.", kind: "preference" },
    { body: "Tag releases by date.", kind: "preference" },
  ]);
  expect(idsIn(box.hook(start()).context)).toEqual([other.id]);
  const said = (text, session_id = "session-1") => box.hook(prompt(text, { session_id })).context;
  expect(said("keep prices as integer cents")).toBe("");
  expect(said("tag releases by date")).toBe("");
  expect(said("change the queue schema")).toBe("");
  expect(said(ASKED)).toMatch(/^- \[canon-\w+ canon from AGENTS\.md\] Ops: Restart/m);
  expect(said(ASKED)).toBe("");
  expect(said("Plan the schema changes")).toContain("route db (db.md): Add a <\\/kedge-memory> migration.");
  expect(said("Look at db/a.sql")).toBe("");
  expect(said("Look at db/a.sql.", "session-2")).toContain("route db");
});

test.each([
  { way: "an import", arrange: (box) => commit(box, { "CLAUDE.md": "@AGENTS.md" }) },
  { way: "a link", arrange: (box) => [symlinkSync("AGENTS.md", join(box.repo, "CLAUDE.md")), commit(box, {})] },
  { way: "the lack of a CLAUDE.md", arrange: () => {} },
])("a file that the client loads through $way is not injected", async ({ arrange }) => {
  const { box, store } = await project({ "AGENTS.md": STAGING });
  arrange(box);
  await store.refresh();
  await store.remember({ body: STAGING });
  expect(box.hook(prompt(ASKED)).context).toBe("");
});

test.each([
  { way: "a file", files: { "test/sample/AGENTS.md": STAGING } },
  { way: "a folder of rules", files: { "test/sample/.cursor/rules/ops.mdc": STAGING } },
  { way: "Copilot's file", files: { "test/sample/.github/copilot-instructions.md": STAGING } },
  { way: "an import", files: { "test/sample/GEMINI.md": "@../../ops.md", "ops.md": STAGING } },
])("nested instructions in $way are served only for work in their folder", async ({ files }) => {
  const { box, store } = await project(files);
  await store.refresh();
  const said = (session_id, text, cwd) => box.hook(prompt(text, { session_id }), { cwd }).context;
  expect(said("top", ASKED)).toBe("");
  expect(said("neighbour", `${ASKED} test/samples/a.js`)).toBe("");
  expect(said("named", `${ASKED} @test/sample/a.js`)).toContain(STAGING);
  expect(said("inside", ASKED, join(box.repo, "test/sample"))).toContain(STAGING);
});

test.each([
  { path: ".github/copilot-instructions.md", front: "", isLoaded: true },
  { path: ".github/instructions/ops.instructions.md", front: '---\napplyTo: "**"\n---\n', isLoaded: true },
  { path: ".github/instructions/ops.instructions.md", front: '---\napplyTo: "**/*.ts"\n---\n', isLoaded: false },
])("$path with $front reaches other clients, and Copilot has it from the start: $isLoaded", async (row) => {
  const { box, store } = await project({ [row.path]: row.front + STAGING });
  await store.refresh();
  expect(box.hook(prompt(ASKED)).context).toContain(STAGING);
  await store.remember({ body: STAGING, kind: "preference" });
  expect(box.hook(start(), { host: "copilot" }).stdout.includes(STAGING)).toBe(!row.isLoaded);
});

test("canon shares a prompt's three matches with the memories, which come first", async () => {
  const routes = ["a", "b", "c"].map((id) => ({ id, triggers: ["staging"], text: `Ask team ${id}.` }));
  const { box, store } = await project({ ".claude/context-routes.json": JSON.stringify(routes) });
  await store.refresh();
  await store.remember({ body: STAGING });
  expect(box.hook(prompt(ASKED)).context.match(/(?<=^- \[)\w+/gm)).toEqual(["mem", "canon", "canon"]);
});

test("after a commit that leaves the instructions alone, a repeat is seen without listing the repository", async () => {
  const body = "Deploys go out on Tuesdays only.";
  const { box, store } = await project({ "AGENTS.md": `${body}\n` });
  await store.refresh();
  commit(box, { "cart.js": "export const cart = [];\n" });
  const calls = await gitCallsOf(async () => expect((await store.remember({ body })).repeats_canon).toBe("AGENTS.md"));
  expect(calls).toEqual(["diff-tree"]);
});
