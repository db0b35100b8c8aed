import { join } from "node:path";
import { expect, test } from "vitest";
import { sweepVerdicts } from "../../src/code/fresh/sweep.ts";
import { Workspace } from "../../src/code/workspace.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { storePathsOf } from "../../src/store/home/index.ts";
import { gitCallsOf } from "../support/git-calls.js";
import { createProject, FACT, numbered, OTHER, PARSER, WITH_OPTIONS } from "./support.js";

const SEARCHES = ["diff", "rev-list", "grep"];
const searchesOf = async (work) => (await gitCallsOf(work)).filter((call) => SEARCHES.includes(call));

/** One sweep, in a process of its own as far as Kedge can tell. Gives the paths of the memories that it judged. */
async function sweep(project, { deadline = Infinity, failsAt } = {}) {
  const engine = openEngine(storePathsOf(project.kedgeHome, project.store.path), {});
  const workspace = new Workspace(engine, { top: project.repo, cwd: project.repo, hasGit: true });
  const judged = [];
  const anchorsToJudge = workspace.anchorsToJudge.bind(workspace);
  workspace.anchorsToJudge = (memory) => {
    if (memory.anchors[0].path === failsAt) throw new Error("Killed");
    judged.push(memory.anchors[0].path);
    return anchorsToJudge(memory);
  };
  const read = (query) => engine.read(() => query(engine.catalog.db));
  const isDone = await sweepVerdicts(workspace, read, deadline).catch(({ message }) => message);
  workspace.close({ keep: false });
  await engine.close();
  return [isDone, ...judged];
}

async function withEditedFiles(...paths) {
  const project = await createProject({ ".gitignore": "local.ts\n" });
  project.write(Object.fromEntries(paths.map((path) => [path, PARSER])));
  project.commit();
  for (const path of paths) await project.save(`Keep it pure, says ${path.length} ${path[0]}.`, `${path}#parse`);
  project.write(Object.fromEntries(paths.map((path) => [path, WITH_OPTIONS])));
  return project;
}

test("a refresh judges a memory once for each state of the tree, also of a file that git ignores", async () => {
  const project = await withEditedFiles("a.ts", "local.ts");
  expect([await sweep(project), await sweep(project)]).toEqual([[true, "a.ts", "local.ts"], [true]]);
  project.write({ "local.ts": WITH_OPTIONS + OTHER });
  expect([await sweep(project), await sweep(project)]).toEqual([[true, "a.ts", "local.ts"], [true]]);
  await project.save("Mind this folder.", ".gitignore");
  expect(await sweep(project)).toEqual([true]);
});

test("a refresh sees an edit to a file in a repository within this one", async () => {
  const project = await createProject({ "a.ts": OTHER });
  project.makeRepo(join(project.repo, "inner"), { "b.ts": PARSER });
  await project.save("Keep it pure.", "inner/b.ts#parse");
  expect(await sweep(project)).toEqual([true]);
  project.write({ "inner/b.ts": WITH_OPTIONS });
  expect(await sweep(project)).toEqual([true, "inner/b.ts"]);
});

test("a refresh that runs out of time goes on from there, even if the tree keeps changing", async () => {
  const project = await withEditedFiles("a.ts", "b.ts", "c.ts");
  const late = () => sweep(project, { deadline: 0 });
  expect(await late()).toEqual([false, "a.ts"]);
  project.write({ "notes.txt": "More." });
  expect([await late(), await late(), await late()]).toEqual([
    [false, "b.ts"],
    [false, "c.ts"],
    [true, "a.ts"],
  ]);
});

test("a memory whose check kills the refresh does not keep the others from theirs", async () => {
  const project = await withEditedFiles("a.ts", "b.ts");
  const dying = () => sweep(project, { failsAt: "a.ts" });
  expect([await dying(), await dying(), await dying()]).toEqual([["Killed"], ["Killed"], [true, "b.ts"]]);
});

test.each([
  ["a symbol", [FACT], { "lib/b.ts": OTHER + PARSER }],
  ["a file", ["Keep it short.", "src/a.ts"], { "lib/b.ts": PARSER + numbered(9) }],
])("%s that was not found is looked for again only when a change could bring it back", async (_, memory, back) => {
  const project = await createProject({ "src/a.ts": PARSER + numbered(9), "src/c.ts": OTHER });
  const id = await project.save(...memory);
  const freshness = async () => (await project.verdict(id)).freshness;
  project.remove("src/a.ts");
  project.commit();
  expect(await searchesOf(() => project.store.refresh())).not.toEqual([]);
  expect(await gitCallsOf(() => project.store.refresh())).not.toContain("check-ignore");

  project.write({ "src/c.ts": `${OTHER}// Later.\n`, "src/d.ts": OTHER });
  expect(await searchesOf(freshness)).toEqual([]);
  project.commit();
  expect(await searchesOf(async () => expect(await freshness()).toBe("stale"))).toEqual([]);

  project.write(back);
  expect(await freshness()).not.toBe("stale");
  expect(await searchesOf(freshness)).toEqual([]);
  project.remove(join("lib", "b.ts"));
  expect(await freshness()).toBe("stale");
});
