import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { claudeSession, FIXING, failed, MISSING_SCRIPT, memoriesOf } from "../capture/session.js";
import { start } from "../hooks/support.js";
import { rewrite } from "../review/support.js";
import { failedChecks, fingerprint, rowsOf } from "../store/support.js";
import { createSandbox } from "../support/sandbox.js";
import { daysAgo, outline, projectWith, RIVALS, TWINS } from "./support.js";

const CODE = { "src/tax.js": "export function roundTax(cents) {\n  return cents;\n}\n" };
const TAX = "`roundTax` in src/tax.js takes one parameter, `cents`.";

test("a dream changes no memory, and leaves its rows and its file in the format's shapes", async () => {
  const { box, store, ids } = await projectWith([...TWINS, ...RIVALS, "Mara owns billing."]);
  const before = fingerprint(join(box.store, "memories"));
  const dreamt = box.json(["dream"]);
  expect(outline(dreamt)).toEqual([
    ["contradicted", "stale", ids[2]],
    ["duplicates", "merge", ids[0], ids[1]],
  ]);
  expect(fingerprint(join(box.store, "memories"))).toEqual(before);

  expect(dreamt.diff_path).toMatch(/^dreams\/\d{8}T\d{6}Z\/diff\.json$/);
  const diff = JSON.parse(readFileSync(join(box.store, dreamt.diff_path)));
  expect(Object.keys(diff).join(" ")).toBe("dream_id scope since input_sessions metrics proposals");
  expect(diff.proposals).toEqual(dreamt.proposals);
  const [earlier, later] = await Promise.all(ids.slice(2, 4).map((id) => store.show(id)));
  const pathOf = ({ file }) => file.slice(box.store.length + 1);
  expect(diff.proposals[0]).toEqual({
    proposal_id: expect.stringMatching(/^P[0-9A-HJKMNP-TV-Z]{8}$/),
    op: "stale",
    paths: [pathOf(earlier)],
    into: null,
    content_preview: RIVALS[0],
    rationale: expect.stringContaining(RIVALS[1]),
    input_session_ids: [],
    input_audit_seqs: [3, 4],
    precondition_body_hashes: { [pathOf(earlier)]: earlier.hash, [pathOf(later)]: later.hash },
  });
  expect(rowsOf({ root: box.store }).slice(5)).toMatchObject([
    { op: "dream.start", path: "", extra: { dream_id: diff.dream_id, snapshot_head: 5, dry_run: false } },
    { op: "dream.complete", extra: { proposals_count: 2, applied_count: 0, diff_path: dreamt.diff_path } },
  ]);
  expect((await store.dreams.run()).diff_path).not.toBe(dreamt.diff_path);
  expect(await failedChecks(store)).toEqual([]);
});

test("code that is gone from the integration branch retires at once, and changed code only after a while", async () => {
  const files = { ...CODE, "src/old.js": "export const LEGACY_RATE = 7;\n" };
  const { box, store, ids } = await projectWith([TAX, "`LEGACY_RATE` in src/old.js is 7."], files);
  box.git("switch", "-qc", "feature");
  rmSync(join(box.repo, "src/old.js"));
  rewrite(join(box.repo, "src/tax.js"), "(cents)", "(cents, region)");
  box.git("commit", "-qam", "Rework");
  expect(outline(await store.dreams.run())).toEqual([]);

  box.git("branch", "-f", "main", "feature");
  const dreamt = await store.dreams.run();
  expect(outline(dreamt)).toEqual([["stale", "stale", ids[1]]]);
  expect(dreamt.metrics.notes).toEqual([expect.stringContaining("1 memory is stale on main")]);

  box.env.GIT_COMMITTER_DATE = daysAgo(8);
  box.git("commit", "-q", "--amend", "--no-edit");
  box.git("branch", "-f", "main", "feature");
  expect(outline(await store.dreams.run()).map((proposal) => proposal[2])).toEqual(ids);
});

test("what only repeats canon is retired", async () => {
  const rule = "Never push to the release branch.";
  const { store, ids } = await projectWith([rule, `${rule} Tags are signed.`], { "AGENTS.md": `- ${rule}\n` });
  expect(outline(await store.dreams.run())).toEqual([["repeats_canon", "stale", ids[0]]]);
});

test("later goes by when the words were written, and titles, tags and anchors tell subjects apart", async () => {
  const [five, nine] = ["The timeout is 5 seconds.", "The timeout is 9 seconds."];
  const { store, ids } = await projectWith([
    { body: "The pool is unsized.", key: "pool", created_at: daysAgo(9) },
    { body: "The pool is 8.", created_at: daysAgo(5) },
    { body: five, title: "Uploads" },
    { body: nine, title: "Search" },
    { body: `Note: ${five}`, title: "Exports" },
    { body: RIVALS[0], tags: ["staging"] },
    { body: RIVALS[1], tags: ["production"] },
  ]);
  await store.remember({ body: "The pool is 4.", key: "pool" });
  await store.edit(ids[1], { tags: ["db"] });
  expect(outline(await store.dreams.run())).toEqual([["contradicted", "stale", ids[1]]]);
});

test("keys and anchors that name two things keep them apart, and an agent does not retire the user's rule", async () => {
  const { box, store } = await projectWith(
    [
      { body: "The region is eu-west-1.", key: "staging-region" },
      { body: "The region is us-east-1.", key: "prod-region" },
      { body: "Timeout is 30 seconds.", key: "api-timeout" },
      { body: "The timeout is 30 seconds.", key: "db-timeout" },
      { body: "This file is generated.", anchors: ["a.js"] },
      { body: "Note: this file is generated.", anchors: ["b.js"] },
      { body: "Never push to main.", kind: "preference" },
    ],
    { "a.js": "1;\n", "b.js": "2;\n" },
  );
  await (await openIn(box, { agent: "codex" })).remember({ body: "Push to main." });
  expect(outline(await store.dreams.run())).toEqual([]);
});

test("a rule and a fix that recur become one memory each, still served as before, with text for AGENTS.md", () => {
  const box = createSandbox();
  const rule = "We always keep money as integer cents.";
  claudeSession(box, "one").turn(`Add a discount. ${rule}`, "Done.", FIXING);
  expect(box.json(["dream"]).proposals).toEqual([]);
  claudeSession(box, "two").turn(`Add a refund. ${rule}`, "Done.", FIXING);
  const { proposals } = box.json(["dream"]);
  expect(proposals).toMatchObject(Array(2).fill({ op: "new", input_session_ids: ["one", "two"] }));
  expect(proposals.map(({ rationale }) => rationale).join()).toContain(`AGENTS.md:\n\n- ${rule}`);

  const [before] = memoriesOf(box, "preference");
  const { dream_id } = box.json(["dream", "apply"]);
  expect(memoriesOf(box, "preference")).toMatchObject([{ body: rule, origin: "captured", supersedes: [before.id] }]);
  expect(box.hook(start("startup", { session_id: "three" })).context).toContain(rule);
  const { input, output } = failed("npm test", MISSING_SCRIPT);
  const failure = { hook_event_name: "PostToolUseFailure", tool_name: "Bash", tool_input: input, error: output };
  expect(box.hook({ ...failure, session_id: "four" }).context).toContain("npm run test:unit");
  expect(box.json(["dream"]).proposals).toEqual([]);

  box.json(["undo", dream_id]);
  expect(memoriesOf(box, "preference")).toMatchObject([{ id: before.id }]);
  expect(memoriesOf(box, "fix")).toHaveLength(1);
});

test("a fix that agents save again in another session recurs too", async () => {
  const fix = { body: "Clear .next/cache when a chunk fails to load.", kind: "fix", key: "chunks" };
  const { store, ids } = await projectWith([{ ...fix, session: "one" }]);
  await store.remember({ ...fix, key: undefined, session: "two" });
  expect(outline(await store.dreams.run())).toEqual([["recurring", "new", ids[0]]]);
  await store.dreams.apply();
  await store.remember({ ...fix, body: "Restart the dev server." });
  expect(await store.list()).toMatchObject([{ body: "Restart the dev server.", supersedes: ids }]);
});

test("what was cited lately and is fresh is verified, once for each citation", async () => {
  const { box, store, ids } = await projectWith([TAX, "Mara owns billing.", "src/tax.js has no imports."], CODE);
  box.git("commit", "-q", "--allow-empty", "-m", `Follow ${ids[0]} and ${ids[1]}`);
  expect(outline(await store.dreams.run())).toEqual([["cited", "verify", ids[0]]]);
  await store.dreams.apply();
  expect((await store.show(ids[0])).extra).toEqual({ last_verified_at: expect.any(String) });
  expect(outline(await store.dreams.run())).toEqual([]);
});

test("old episodes that nobody recalled are retired, a session at a time", async () => {
  const episode = (body, session, days) => ({ body, session, kind: "episode", created_at: daysAgo(days) });
  const { store, ids } = await projectWith([
    episode("Asked about herons.", "one", 90),
    episode("Asked about otters.", "one", 90),
    episode("Asked about zebras.", "one", 90),
    episode("Asked about voles.", "two", 10),
  ]);
  await store.show(ids[2]);
  expect(outline(await store.dreams.run())).toEqual([["unused_episodes", "stale", ids[0], ids[1]]]);
});

test("a detector that fails is recorded, and the others go on", async () => {
  const { box } = await projectWith(TWINS);
  box.json(["config", "integration_branch", "release"]);
  const dreamt = box.json(["dream"]);
  expect(dreamt).toMatchObject({ ok: true, proposals: [{ op: "merge" }] });
  const failure = { detector: "stale", error: expect.stringContaining("no branch release") };
  expect(dreamt.metrics.failed).toEqual([failure]);
  expect(rowsOf({ root: box.store }).at(-2)).toMatchObject({ op: "dream.detector_failed", extra: failure });
});

test("writes go on during a dream, and what they change is not proposed for", async () => {
  const filler = Array.from({ length: 3000 }, (_, n) => `Queue ${n} is drained hourly.`);
  const { store, ids } = await projectWith([...TWINS, ...RIVALS, ...filler]);
  const dreaming = store.dreams.run();
  await store.edit(ids[1], { body: "The audit table is partitioned." });
  const dreamt = await dreaming;
  expect(outline(dreamt)).toEqual([["contradicted", "stale", ids[2]]]);
  expect(rowsOf({ root: store.path }).at(-1).op).toBe("dream.complete");
  expect(dreamt.metrics.snapshot_head).toBe(3004);
});

test("restricted and withheld memories, and those of isolated agents, are left alone", async () => {
  const { box, store, ids } = await projectWith([
    TWINS[0],
    { body: TWINS[1], classification: "restricted" },
    ...RIVALS,
  ]);
  rewrite((await store.show(ids[3])).file, "exporter", "importer");
  box.json(["config", "isolate_agents", "true"]);
  const [claude, codex] = await Promise.all(["claude", "codex"].map((agent) => openIn(box, { agent })));
  await claude.remember({ body: "Mara owns billing." });
  await codex.remember({ body: "Note: Mara owns billing" });
  expect(outline(await store.dreams.run())).toEqual([]);
  await expect(codex.dreams.show()).rejects.toMatchObject({ code: "OWNER_ONLY" });
});
