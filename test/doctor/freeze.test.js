import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appendRow } from "../../src/store/brain/append.ts";
import { alter, idsFound, refusalOf, runClient, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";
import { diagnose, failing } from "./support.js";

const NEW = { body: "The cache lives in Redis." };

test("a stray folder stops writes at once, not reads, and the store thaws when it is gone", async () => {
  const { storePaths, store, ids } = await storeWith("Deploys run on Fridays.");
  writeFiles(storePaths.root, { "junk/a.md": "" });
  for (const dryRun of [true, false]) {
    expect(await refusalOf(store.remember(NEW, { dryRun }))).toMatchObject({ code: "FROZEN", exitCode: 4 });
  }
  expect(await idsFound(store, "deploys")).toEqual(ids);
  expect((await store.status()).problems[0].message).toContain("FROZEN_RECOVERABLE");
  rmSync(join(storePaths.root, "junk"), { recursive: true });
  expect(await store.remember(NEW)).toMatchObject({ seq: 2 });
});

test("a purge and an append go through a recoverable freeze", async () => {
  const { storePaths, store, ids } = await storeWith("Deploys run on Fridays.");
  writeFiles(storePaths.root, { "junk/a.md": "" });
  await store.doctor();
  expect(await store.purge(ids[0], { reason: "Asked to" })).toMatchObject({ seq: 2 });
  const row = { actor: "ci", op: "workflow_complete", path: "meta/workflow/run.json", content_sha256: "", extra: {} };
  expect(await appendRow(storePaths, row, 1n)).toMatchObject({ tip: { seq: 3 } });
  expect(failing(await store.doctor())).toEqual(["layout-root-canonical"]);
});

test("what only a full check finds stops writes until its cause is gone", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  const mara = "---\nkind: person\nconsent: {has_consent: true, consent_event: c1}\n---\n";
  writeFiles(storePaths.root, { "memories/people/aa/mara.md": mara });
  expect(await store.doctor()).toMatchObject({ state: "FROZEN_RECOVERABLE" });
  expect((await refusalOf(store.remember(NEW))).message).toContain("meta/consent/c1.md");
  writeFiles(storePaths.root, { "meta/consent/c1.md": "Agreed." });
  expect(await store.remember(NEW)).toMatchObject({ seq: 2 });
});

test("a faulty file that changes keeps the store frozen until it is mended", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  writeFiles(storePaths.root, { "meta/STORE.yaml": "acl: []" });
  await store.doctor();
  writeFiles(storePaths.root, { "meta/STORE.yaml": "store_id: Meta\nacl: []" });
  for (const dryRun of [true, false]) {
    expect(await refusalOf(store.remember(NEW, { dryRun }))).toMatchObject({ code: "FROZEN" });
  }
  writeFiles(storePaths.root, { "meta/STORE.yaml": "store_id: meta\nacl: []" });
  expect(await store.status()).toMatchObject({ problems: [] });
  expect(await store.remember(NEW)).toMatchObject({ seq: 2 });
});

test("the library repairs an open store, for the owner alone", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  writeFiles(storePaths.root, { "adrs/one.md": "One." });
  const approval = { digest: (await store.repair()).plan.digest, reason: "Tidy up" };
  for (const [options, code] of [
    [{ agent: "codex" }, "OWNER_ONLY"],
    [{ readOnly: true }, "READ_ONLY"],
  ]) {
    expect(await refusalOf((await storePaths.open(options)).repair(approval))).toMatchObject({ code });
  }
  expect(await refusalOf(store.repair({ ...approval, dry_run: true }))).toMatchObject({ code: "INVALID_INPUT" });
  expect(await store.repair(approval)).toMatchObject({ applied: true, state: "READY" });
  expect(await store.remember(NEW)).toMatchObject({ seq: 4 });
});

test("accepting the ledger thaws a store whose HEAD was wrong", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  writeFiles(storePaths.root, { HEAD: "1" });
  await store.doctor();
  expect((await refusalOf(store.remember(NEW))).message).toContain("FROZEN_HUMAN");
  await store.acceptLedger();
  expect(await store.remember(NEW)).toMatchObject({ seq: 2 });
});

test("one edited memory does not freeze the store", async () => {
  const { store, ids } = await storeWith("Deploys run on Fridays.");
  alter((await store.show(ids[0])).file, (bytes) => `${bytes}More.`);
  expect(await store.doctor()).toMatchObject({ state: "READY" });
  expect(await store.remember(NEW)).toMatchObject({ seq: 2 });
});

test("a busy writer is not taken for damage", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  await store.close();
  const calls = Array.from({ length: 15 }, (_, n) => ["remember", { body: `Queue ${n} is drained nightly.` }]);
  let isWriting = true;
  const writer = runClient(storePaths, calls).finally(() => (isWriting = false));
  while (isWriting) {
    expect(failing(await diagnose(storePaths))).toEqual([]);
    await new Promise((resume) => setTimeout(resume, 20));
  }
  expect((await writer).answers.at(-1)).toMatchObject({ seq: 16 });
});
