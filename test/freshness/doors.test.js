import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, idsIn } from "../mcp/support.js";
import { createProject, OTHER, WITH_OPTIONS } from "./support.js";

const REASON = "`parse` in src/a.ts now takes (text, options)";

test("the CLI anchors, checks, withholds and confirms", async () => {
  const { repo, json, write } = await createProject();
  const { id } = json(["remember", "Keep it pure.", "--key", "pure", "--anchor", "a.ts#parse"], {
    cwd: join(repo, "src"),
  });
  expect(json(["remember", "Outside.", "--anchor", "../home"])).toMatchObject({ exit_code: 2, code: "INVALID_INPUT" });
  write({ "src/a.ts": WITH_OPTIONS + OTHER });
  expect(json(["check"])).toMatchObject({
    exit_code: 1,
    verdicts: [{ id, key: "pure", freshness: "stale", reason: REASON }],
  });
  expect(json(["check", "--ref", "main"])).toMatchObject({ exit_code: 0, verdicts: [{ freshness: "fresh" }] });
  expect(json(["recall", "pure"]).hits).toEqual([]);
  expect(json(["recall", "pure", "--include-stale", "--file", "src"]).hits).toMatchObject([{ id, freshness: "stale" }]);
  expect(json(["confirm", id])).toMatchObject({ exit_code: 0, freshness: "fresh" });
});

test("a diff comes as text, JSON or Markdown, in which stored text stays text", async () => {
  const { store, run, write } = await createProject();
  const title = "<img src=x> [a](b) | @team #12 `x|y` \u001b[31m";
  const { id } = await store.remember({ title, body: "Keep it pure.", anchors: ["src/a.ts#parse"] });
  const diff = (...flags) => run(["check", "--diff", "main", ...flags]);
  expect(diff()).toMatchObject({ status: 0, stdout: "This change makes no memory stale.\n" });
  write({ "src/a.ts": WITH_OPTIONS });
  expect(diff()).toMatchObject({ status: 1, stdout: expect.stringContaining(REASON) });
  expect(JSON.parse(diff("--format", "json").stdout).verdicts).toMatchObject([{ id, reason: REASON }]);
  const { stdout } = diff("--format", "markdown");
  const cells = stdout
    .split("\n")
    .find((line) => line.includes(id))
    .split(/(?<!\\)\|/);
  expect(cells).toHaveLength(6);
  expect(cells[2]).toContain("\\<img src\\=x\\> \\[a\\]\\(b\\) \\| \\@&#8203;team \\#&#8203;12 `x\\|y`");
  expect(stdout).not.toContain("\u001b");
});

test("MCP anchors, says why it withholds, and confirms", async () => {
  const project = await createProject();
  const { call } = await connect(project);
  const { text } = await call("remember", { body: "Keep it pure.", anchors: ["src/a.ts#parse"] });
  expect(text).toContain("Anchored to src/a.ts#parse");
  expect((await call("remember", { body: "Outside.", anchors: ["../home"] })).isError).toBe(true);
  project.write({ "src/a.ts": WITH_OPTIONS });
  const withheld = (await call("recall", { query: "pure" })).text;
  expect(withheld).toContain(REASON);
  expect(withheld).not.toContain("Keep it pure");
  await call("confirm", { id: idsIn(text)[0] });
  expect((await call("recall", { query: "pure", file: "src/a.ts" })).text).toContain("Keep it pure");
});
