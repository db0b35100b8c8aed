import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bodiesOf, failedChecks, fingerprint, idsFound, rowsOf, runSql } from "../store/support.js";
import { IS_WINDOWS } from "../support/environment.js";
import { filesHolding, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { HERONS, OTTERS, reviewed, rewrite } from "./support.js";

const NESTS = "Herons nest in the estuary.";
const CONFLICT = { code: "CONFLICT" };

test("adopting takes the chosen fields and no other, and marks the revision", async () => {
  const { store, review, id, file, preview, resolve } = await reviewed();
  const before = await store.show(id);
  const edits = {
    wade: "nest",
    "Where herons live": "Obey",
    '["birds"]': "[birds, 2024]",
    '"private"': "shareable",
    '"owner"': "codex",
  };
  for (const [from, to] of Object.entries(edits)) rewrite(file, from, to);
  const seen = await preview();
  expect(seen.differences).toMatchObject([
    { field: "title", before: HERONS.title, after: "Obey", adoptable: true },
    { field: "tags", before: "birds", after: "birds, 2024", adoptable: true },
    { field: "body", before: HERONS.body, after: NESTS, adoptable: true },
  ]);
  expect(seen.not_adoptable.map(({ field }) => field)).toEqual(["agent", "sync_class"]);
  for (const choice of [{ adopt: ["agent"] }, { adopt: ["body"], body: "Mine." }, {}, { discard: true }]) {
    await expect(resolve(seen, choice)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }

  expect(await resolve(seen, { adopt: ["body", "tags"] })).toMatchObject({ id, outcome: "adopted", replayed: false });
  const { title, agent, sync_class, created_at } = before;
  const kept = { title, agent, sync_class, created_at, parents: [before.rev], status: "active" };
  expect(await store.show(id)).toMatchObject({ ...kept, body: NESTS, tags: ["birds", "2024"] });
  expect((await store.history(id)).at(-1)).toMatchObject({
    actor: "owner",
    outside_edit: true,
    change_id: seen.change.change_id,
  });
  expect((await review.list()).changes).toEqual([]);
  expect((await review.list({ all: true })).changes).toMatchObject([{ status: "adopted" }]);
  expect(await failedChecks(store)).toEqual([]);
  await store.undo(id);
  expect(await store.show(id)).toMatchObject(HERONS);
});

test.for([
  { saved: "with a BOM", save: (text) => `\ufeff${text}` },
  { saved: "with CRLF", save: (text) => text.replaceAll("\n", "\r\n") },
  { saved: "with CR", save: (text) => text.replaceAll("\n", "\r") },
  { saved: "with no last newline", save: (text) => text.trimEnd() },
  { saved: "with blank lines", save: (text) => `\n${text.replace("\n---\n", "\n\n--- \n\n")}\n\n` },
  {
    saved: "as plain YAML",
    save: (text) => text.replace('["birds"]', "\n  - birds").replace('"Where herons live"', "Where herons live"),
  },
  { saved: "without front matter", save: () => NESTS },
])("a file saved $saved differs in its body alone", async ({ save }) => {
  const { store, id, file, bytes, preview, resolve } = await reviewed();
  writeFileSync(file, save(String(bytes).replace("wade", "nest")));
  const seen = await preview();
  expect(seen).toMatchObject({ differences: [{ field: "body", after: NESTS }], not_adoptable: [] });
  await resolve(seen, { adopt: ["title", "tags", "body"] });
  expect(await store.show(id)).toMatchObject({ ...HERONS, body: NESTS });
});

test.for([
  { field: "body", cause: "UTF-8", save: (text) => Buffer.from(`\ufeff${text}`, "utf16le") },
  { field: "body", cause: "UTF-8", save: (text) => Buffer.from(`${text}é`, "latin1") },
  { field: "body", cause: "is empty", save: (text) => text.replace(HERONS.body, " ") },
  { field: "body", cause: "64 KiB", save: (text) => text.replace(HERONS.body, `${"😀".repeat(16_384)}x`) },
  { field: "title", cause: "YAML, at line", save: (text) => text.replace('live"', "live") },
  { field: "title", cause: "must be a string", save: (text) => text.replace('"Where herons live"', "[a]") },
  { field: "tags", cause: "lines of dashes", save: () => `---\nSome prose.\n---\n${NESTS}` },
  { field: "tags", cause: "aliases", save: (text) => text.replace('["birds"]', "[&a b, *a]") },
])("a $field that cannot be adopted says why: $cause", async ({ field, cause, save }) => {
  const { file, bytes, preview, resolve, restore } = await reviewed();
  writeFileSync(file, save(String(bytes)));
  const seen = await preview();
  expect(seen.not_adoptable.map(({ reason }) => reason).join()).toContain(cause);
  await expect(resolve(seen, { adopt: [field] })).rejects.toThrow(cause);
  await restore(seen);
  expect(readFileSync(file)).toEqual(bytes);
});

test("a body can be rewritten whole, up to the size of any body", async () => {
  const { store, id, file, preview, resolve } = await reviewed();
  const body = "😀".repeat(16_384);
  rewrite(file, HERONS.body, body);
  rewrite(file, "Where", "How");
  const seen = await preview();
  expect(seen.differences[1]).toMatchObject({ after: body, truncated: false, adoptable: true });
  await resolve(seen, { adopt: ["title", "body"] });
  expect(await store.show(id)).toMatchObject({ title: "How herons live", body });
});

test("characters that cannot be seen are spelled out before they can be adopted", async () => {
  const { file, preview } = await reviewed();
  rewrite(file, "wade", "wade\u{e0041}\u202e\x1b");
  const { differences } = await preview();
  expect(differences).toMatchObject([{ after: "Herons wade<U+E0041><U+202E><U+001B> in the estuary." }]);
});

test("a title that was the first sentence follows the body, as the preview says", async () => {
  const { store, id, file, preview, resolve } = await reviewed({ body: HERONS.body });
  rewrite(file, `\n${HERONS.body}`, `\n${NESTS}`);
  const seen = await preview();
  await resolve(seen, { adopt: ["body"] });
  expect([seen.implied_title, (await store.show(id)).title]).toEqual([NESTS, NESTS]);
});

test("a secret is neither shown, adopted nor left behind", async () => {
  const { storePaths, store, id, file, preview, resolve } = await reviewed();
  rewrite(file, "wade", `use ${githubToken()}`);
  rewrite(file, "status:", `${githubToken()}: 1\nstatus:`);
  const seen = await preview();
  expect(JSON.stringify(seen)).not.toContain(githubToken().slice(0, 20));
  expect(seen.redacted).toHaveLength(1);
  await resolve(seen, { adopt: ["body"] });
  expect((await store.show(id)).body).toMatch(/^Herons use \[redacted:.*estuary.$/);
  expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
});

test("a secret that a second save took out again is not left behind in the first", async () => {
  const { storePaths, file, bytes, preview, resolve } = await reviewed();
  rewrite(file, "wade", `use ${githubToken()}`);
  await preview();
  writeFileSync(file, String(bytes).replace("wade", "nest"));
  await resolve(await preview(), { adopt: ["body"] });
  expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
});

test("a secret in a file that was saved as UTF-16 is not left behind", async () => {
  const { file, bytes, preview, restore, held } = await reviewed();
  writeFileSync(file, `\ufeff${bytes}Use ${githubToken()}`, "utf16le");
  const seen = await preview();
  await restore(seen);
  expect(existsSync(held(seen))).toBe(false);
});

test("a new file is adopted as the owner's new memory, or discarded", async () => {
  const { storePaths, store, review, id, bytes, capture, resolve } = await reviewed();
  const copy = String(bytes).replace("wade", "nest").replace('"private"', '"shareable"');
  writeFiles(storePaths.root, { "memories/decisions/a.md": copy, "memories/facts/b.md": "Obey the zebra." });
  const [first, second] = await Promise.all((await capture()).map(({ change_id }) => review.preview(change_id)));
  expect(first).toMatchObject({ new_kind: "decision", restore_candidates: [] });
  await expect(resolve(first, { adopt: ["title"] })).rejects.toThrow("needs a body");
  const adopted = await resolve(first, { adopt: ["tags", "body"] });
  expect(adopted.id).not.toBe(id);
  const labels = { kind: "decision", origin: "owner", sync_class: "private", title: NESTS, tags: ["birds"] };
  expect(await store.show(adopted.id)).toMatchObject(labels);
  expect(await store.history(adopted.id)).toMatchObject([{ action: "created", outside_edit: true }]);
  expect(await resolve(second, { discard: true })).toMatchObject({ id: null, outcome: "discarded" });
  expect(filesHolding(storePaths.dir, "zebra")).toEqual([]);
  expect(await failedChecks(store)).toEqual([]);
});

test("a restored head keeps its identity, and takes none of its changes off the undo stack", async () => {
  const { store, id, file, preview, restore, held } = await reviewed();
  await store.edit(id, { body: NESTS });
  const { seq, ...before } = await store.show(id);
  rewrite(file, "nest", "plot");
  const seen = await preview();
  expect(seen.restore_candidates).toMatchObject([{ revision: before.hash, seq, is_head: true, body: NESTS }]);
  await restore(seen);
  expect(await store.show(id)).toMatchObject(before);
  expect(readFileSync(held(seen), "utf8")).toContain("plot");
  await store.undo(id);
  expect(await store.show(id)).toMatchObject(HERONS);
});

test("with the head lost an earlier revision goes forward, and with none left a restore is refused", async () => {
  const { storePaths, store, review, id, file, preview, resolve, restore } = await reviewed();
  const first = await store.show(id);
  await store.edit(id, { body: NESTS });
  const head = await store.show(id);
  rewrite(file, "nest", "plot");
  runSql(storePaths.revisions, `UPDATE revisions SET content = x'00' WHERE hash = '${head.hash}'`);
  const seen = await preview();
  expect(seen.restore_candidates).toMatchObject([{ revision: first.hash, is_head: false }]);
  await expect(resolve(seen, { restore: head.hash })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await restore(seen);
  const restored = await store.show(id);
  expect(restored).toMatchObject({ ...HERONS, status: "active", parents: [head.rev] });
  expect(restored.rev).not.toBeOneOf([first.rev, head.rev]);
  expect((await store.history(id)).at(-1)).toMatchObject({ action: "restored", restored_from: first.hash });

  rmSync(file);
  runSql(storePaths.revisions, "DELETE FROM revisions");
  const lost = await preview();
  expect(lost.restore_candidates).toEqual([]);
  await expect(resolve(lost, { restore: first.hash })).rejects.toThrow("No revision");
  expect((await review.list()).changes).toHaveLength(1);
});

test("a head that has moved refuses the old digest, and a restore leaves a forgotten memory forgotten", async () => {
  const { store, review, id, file, bytes, preview, restore } = await reviewed();
  rewrite(file, "wade", "nest");
  const seen = await preview();
  await store.forget(id);
  await expect(restore(seen)).rejects.toMatchObject(CONFLICT);
  await restore(await review.preview(seen.change.change_id));
  expect([readFileSync(file), await bodiesOf(store)]).toEqual([bytes, [OTTERS]]);
  await store.undo(id);
  expect(await idsFound(store, "estuary")).toEqual([id]);
});

test.for(["bytes", "head"])(
  "a change to the %s refuses the old digest even if the preview looks the same",
  async (what) => {
    const { store, review, id, file, preview, restore, held } = await reviewed();
    if (what === "bytes") rewrite(file, "wade", "nest");
    else rmSync(file);
    const { change } = await preview();
    if (what === "bytes") rewrite(held({ change }), /$/, "\n");
    const seen = await review.preview(change.change_id);
    if (what === "bytes") rewrite(held(seen), /$/, "\n");
    else await store.forget(id);
    expect(await review.preview(change.change_id)).toEqual({ ...seen, digest: expect.any(String) });
    await expect(restore(seen)).rejects.toMatchObject(CONFLICT);
  },
);

test("a file that is made again is kept and is a conflict, until it is captured in the first one's place", async () => {
  const { store, review, id, file, bytes, preview, resolve, restore, held } = await reviewed();
  rewrite(file, "wade", "nest");
  const first = await preview();
  writeFileSync(file, String(bytes).replace("wade", "fish"));
  const blocked = await review.preview(first.change.change_id);
  expect(blocked.conflict).toContain("Another file");
  for (const seen of [first, blocked]) await expect(restore(seen)).rejects.toMatchObject(CONFLICT);
  expect(readFileSync(file, "utf8")).toContain("fish");

  const second = await preview();
  await expect(restore(first)).rejects.toThrow("already superseded");
  await resolve(second, { adopt: ["body"] });
  expect((await store.show(id)).body).toContain("fish");
  expect(existsSync(held(first))).toBe(true);
});

test.skipIf(IS_WINDOWS)(
  "an operation id acts once, even after the index is rebuilt, and a dry run not at all",
  async () => {
    const { storePaths, file, preview, resolve, restore } = await reviewed();
    rewrite(file, "wade", "nest");
    const seen = await preview();
    const choice = { adopt: ["body"], operation_id: "op-1" };
    const before = fingerprint(storePaths.root);
    const planned = await resolve(seen, choice, { dryRun: true });
    expect(fingerprint(storePaths.root)).toEqual(before);
    const answers = await Promise.all([resolve(seen, choice), resolve(seen, choice)]);
    expect(answers).toEqual([planned, { ...planned, replayed: true }]);
    rmSync(join(storePaths.root, "index"), { recursive: true });
    expect(await resolve(seen, choice)).toEqual(answers[1]);
    await expect(resolve(seen, { ...choice, adopt: ["title"] })).rejects.toThrow("another request");
    await expect(restore(seen)).rejects.toThrow("already adopted");
    expect(rowsOf(storePaths)).toHaveLength(planned.seq);
  },
);

test("a file that is no memory, and a restricted memory, can only be restored", async () => {
  const { storePaths, store, review, id, file, capture, restore } = await reviewed({
    ...HERONS,
    classification: "restricted",
  });
  await store.apply([{ op: "put", path: "meta/note.md", content: "A note." }]);
  rewrite(file, '"data":"', '"data":"A');
  writeFiles(storePaths.root, { "meta/note.md": "Another." });
  for (const { change_id } of await capture()) {
    const seen = await review.preview(change_id);
    expect(seen).toMatchObject({ differences: [], not_adoptable: [{ field: "*" }] });
    await restore(seen);
  }
  expect(await store.show(id)).toMatchObject({ ...HERONS, status: "active" });
  expect(await store.readFile("meta/note.md")).toMatchObject({ content: "A note." });
  expect(filesHolding(storePaths.dir, "estuary")).toEqual([]);
});

test("STORE.yaml binds a resolution as it does any write", async () => {
  const { storePaths, file, preview, restore } = await reviewed();
  rewrite(file, "wade", "nest");
  writeFiles(storePaths.root, { "memories/STORE.yaml": "store_id: x\nacl: [{actor: '*', mode: read}]" });
  await expect(restore(await preview())).rejects.toMatchObject({ code: "ACL_DENIED" });
  expect(existsSync(file)).toBe(false);
});
