import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { jsonLines } from "../api/support.js";
import { readFiles, writeFiles } from "../support/sandbox.js";
import { LANGUAGES } from "./languages.js";
import { createProject, FACT, OTHER, PARSER, WITH_OPTIONS } from "./support.js";

test("a path or symbol can be given from any folder, and need not be committed", async () => {
  const project = await createProject();
  project.write({ "src/new file#1.ts": "export class Cart {\n  total(tax) {}\n}\n" });
  const below = await project.open({ cwd: join(project.repo, "src") });
  const spellings = {
    "a.ts": "src/a.ts",
    "src/a.ts#parse": "src/a.ts#parse",
    "../src/./a.ts#parse()": "src/a.ts#parse",
    [join(project.repo, "src/a.ts")]: "src/a.ts",
    "../src/": "src",
    "new file#1.ts": "src/new file#1.ts",
    "new file#1.ts#total": "src/new file#1.ts#Cart.total",
    "new file#1.ts#Cart::total": "src/new file#1.ts#Cart.total",
    "new file#1.ts#Cart#total": "src/new file#1.ts#Cart.total",
  };
  for (const [given, kept] of Object.entries(spellings)) {
    const saved = await below.remember({ body: "Handle with care.", anchors: [given] }, { dryRun: true });
    expect(saved, given).toMatchObject({ anchors: [kept], freshness: "fresh" });
  }
});

test("an anchor that leaves the project or names nothing is refused, and nothing is saved", async () => {
  const { root, repo, store } = await createProject();
  writeFiles(root, { "outside/b.ts": PARSER, "shop-two/b.ts": PARSER });
  symlinkSync(join(root, "outside"), join(repo, "folder"));
  symlinkSync(join(root, "outside/b.ts"), join(repo, "link.ts"));
  const leaving = ["../outside/b.ts", "src/../../shop-two/b.ts#parse", join(root, "outside/b.ts"), "folder/b.ts"];
  const refusals = [
    ...[...leaving, "link.ts", "link.ts#parse", ".git/config", "a\0b"].map((spec) => [spec, "not inside the project"]),
    ["src/b.ts", "names no file"],
    ["src/a.ts#", "names no symbol"],
    ["src/a.ts#render", "is not defined in src/a.ts"],
  ];
  for (const [spec, why] of refusals) {
    const refusal = { code: "INVALID_INPUT", message: expect.stringContaining(why) };
    await expect(store.remember({ body: "Note.", anchors: [spec] }), spec).rejects.toMatchObject(refusal);
  }
  expect(await store.list()).toEqual([]);
});

test("a file that becomes a link out of the project is not read", async () => {
  const { root, repo, save, remove, verdict } = await createProject();
  const id = await save(FACT);
  writeFiles(root, { "b.ts": WITH_OPTIONS });
  remove("src/a.ts");
  symlinkSync(join(root, "b.ts"), join(repo, "src/a.ts"));
  expect(await verdict(id)).toMatchObject({ freshness: "unknown", reason: "src/a.ts leads out of the project" });
});

test("an import anchors its lines, and refuses only the one that leaves the project", async () => {
  const { store, write } = await createProject();
  const lines = jsonLines(
    { key: "symbol", body: "Keep it pure.", anchors: ["src/a.ts#parse"] },
    { key: "outside", body: "Elsewhere.", anchors: ["../b.ts"] },
    { key: "bystander", body: "Keep it small.", anchors: ["src/a.ts#other"] },
  );
  expect(await store.import(Readable.from([lines]))).toMatchObject({ imported: 2, errors: [{ line: 2 }] });
  write({ "src/a.ts": OTHER });
  expect((await store.check()).verdicts).toMatchObject([
    { key: "symbol", freshness: "stale" },
    { key: "bystander", freshness: "fresh" },
  ]);
});

test.each(LANGUAGES)("symbols in $path are judged one by one", async ({ path, code, comment, wider }) => {
  const { store, save, write } = await createProject({ [path]: code });
  for (const symbol of ["parse", "SEPARATOR", "other"])
    await save(`Note ${symbol.length}x${symbol[0]}`, `${path}#${symbol}`);
  const after = async (changed) => {
    write({ [path]: changed });
    return (await store.check()).verdicts.map(({ reason }) => reason);
  };
  expect(await after(code.replaceAll("\n\n", `\n\n${comment} parse(a, b)\n`).replaceAll("\n", "\r\n"))).toEqual([
    null,
    null,
    null,
  ]);
  expect(await after(code.replace('", "', '"; "'))).toEqual([null, expect.stringContaining('is now `"; "`'), null]);
  expect(await after(code.replace("parse", "read"))).toEqual([
    expect.stringContaining("no longer defined"),
    null,
    null,
  ]);
  if (wider) expect((await after(code.replace(...wider)))[0]).toMatch(/parse` in .* now takes \(\$?text, \$?options\)/);
});

test("confirming anchors afresh, and saving the same text again does not", async () => {
  const { store, open, save, write, verdict } = await createProject();
  const id = await save("Keep it pure.", "src/a.ts#parse");
  write({ "src/a.ts": WITH_OPTIONS });
  expect(await store.remember({ body: "Keep it pure." })).toMatchObject({ id, freshness: "stale" });
  const agent = await open({ agent: "codex" });
  expect(await agent.confirm(id)).toMatchObject({
    outcome: "updated",
    freshness: "fresh",
    anchors: ["src/a.ts#parse"],
  });
  expect(await store.show(id)).toMatchObject({ body: "Keep it pure.", origin: "owner" });
  expect(await store.confirm(id)).toMatchObject({ outcome: "unchanged" });
  write({ "src/a.ts": PARSER });
  expect(await verdict(id)).toMatchObject({ freshness: "stale" });
  await store.undo(id);
  expect(await verdict(id)).toMatchObject({ freshness: "fresh" });
});

test("confirming follows a move, and needs a new anchor for code that is gone", async () => {
  const { store, save, write, git } = await createProject();
  const id = await save("Keep it pure.", "src/a.ts#parse");
  git("mv", "src/a.ts", "src/b.ts");
  expect(await store.confirm(id)).toMatchObject({ anchors: ["src/b.ts#parse"], reason: null });
  write({ "src/b.ts": OTHER });
  await expect(store.confirm(id)).rejects.toMatchObject({ code: "CONFLICT" });
  expect(await store.confirm(id, { anchors: ["src/b.ts#other"] })).toMatchObject({ freshness: "fresh" });
});

test("confirming keeps each anchor of a file that has moved down a folder", async () => {
  const { store, save, write, remove } = await createProject({ "a.ts": PARSER + OTHER, "twin.ts": PARSER + OTHER });
  const id = await save("`parse` and `other` in a.ts are pure.");
  remove("a.ts");
  write({ "src/a.ts": PARSER + OTHER });
  expect((await store.confirm(id)).anchors.sort()).toEqual(["src/a.ts#other", "src/a.ts#parse"]);
});

test("confirming unchanged code changes nothing, also where the title was cut inside a quotation", async () => {
  const { store, save } = await createProject();
  const id = await save(`${"Well, ".repeat(13)}as \`the old parser once did\`, \`parse\` calls \`split\` on a word.`);
  expect(await store.confirm(id)).toMatchObject({ outcome: "unchanged" });
});

test("a superseded memory leaves the check, and cannot be confirmed", async () => {
  const { store, save, write } = await createProject();
  const old = await save(FACT);
  write({ "src/a.ts": WITH_OPTIONS });
  const { id } = await store.remember({ body: "`parse` takes `text` and `options`.", supersedes: old });
  expect((await store.check()).verdicts).toMatchObject([{ id, freshness: "fresh" }]);
  await expect(store.confirm(old)).rejects.toMatchObject({ code: "CONFLICT", message: expect.stringContaining(id) });
});

test("a dry run writes nothing", async () => {
  const { store, save, write, root } = await createProject();
  const id = await save(FACT);
  write({ "src/a.ts": WITH_OPTIONS });
  const files = () => Object.entries(readFiles(root)).filter(([path]) => !path.endsWith("-shm"));
  const before = files();
  expect(await store.confirm(id, {}, { dryRun: true })).toMatchObject({ outcome: "updated", freshness: "fresh" });
  expect(await store.remember({ body: FACT }, { dryRun: true })).toMatchObject({ freshness: "stale" });
  const now = Object.fromEntries(files());
  expect(Object.keys(now)).toEqual(before.map(([path]) => path));
  expect(before.filter(([path, bytes]) => !bytes.equals(now[path])).map(([path]) => path)).toEqual([]);
});
