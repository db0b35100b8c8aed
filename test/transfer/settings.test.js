import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adoptStore, restoreArchive } from "../../src/index.ts";
import { DEFAULT_SETTINGS } from "../../src/model/settings.ts";
import { readSettings } from "../../src/store/home/settings.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { digestOf } from "../../src/transfer/archive/layout.ts";
import { createStorePaths, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";
import { brainFile, otherToolsStore, readZip, writeZip } from "./support.js";

const TICKET = { name: "ticket", pattern: "ACME-[0-9]{6}" };
const HOST = { name: "host", pattern: "db[0-9]+\\.corp" };
const SPIKES = { path: "session.branch", contains: "spike/" };
const CODEX = { path: "agent", equals: "codex" };
const STRICT = {
  denylist: [{ id: "pay", pattern: "salary" }],
  isolate_agents: true,
  capture: false,
  review: "all",
  capture_include: [CODEX],
  capture_exclude: [SPIKES, { path: "session.meta.cost", equals: 0.5 }],
  transcript_days: 7,
  integration_branch: "trunk",
};
const LOOSE = {
  distiller: { provider: "openai", model: "m", base_url: "http://127.0.0.1:9/private" },
  forge_command: ["gh"],
  share_kinds: ["fact"],
  share_captured: true,
  trusted_servers: ["web"],
  transcripts: "confidential",
};
const rulesFor = (name) => `store_id: ${name}\ndefault_mode: read\nacl:\n  - actor: owner\n    mode: read-write\n`;

const configure = (folder, settings) => writeFiles(folder, { "settings.json": JSON.stringify(settings) });
const restore = (file, storePaths, more) =>
  restoreArchive(file, { ...storePaths.location, acceptIntegrity: true, ...more });

async function archiveWith({ project = {}, global = {}, files = {} }) {
  const { storePaths, store } = await storeWith("The salary run is on Fridays, see ACME-123456.");
  configure(storePaths.state, project);
  configure(storePaths.home, global);
  writeFiles(storePaths.root, files);
  return (await store.exportArchive(join(storePaths.dir, "store.zip"))).path;
}

test.each([
  { mode: "whole", bodies: [] },
  { mode: "merged", bodies: ["Mine."] },
])("a $mode restore brings back what protects the store, and switches nothing on", async ({ mode, bodies }) => {
  const file = await archiveWith({ project: { ...STRICT, ...LOOSE, redact: [TICKET] }, global: { redact: [HOST] } });
  expect(readFileSync(file, "utf8")).not.toContain("/private");
  const { storePaths, store } = await storeWith(...bodies);
  const settings = { ...STRICT, redact: [HOST, TICKET] };
  expect(await restore(file, storePaths, { dryRun: true })).toMatchObject({ settings });
  await expect(restore(file, storePaths, { acceptIntegrity: false })).rejects.toMatchObject({ code: "NOT_ACCEPTED" });
  expect(readSettings(storePaths.home, storePaths)).toEqual(DEFAULT_SETTINGS);

  expect(await restore(file, storePaths)).toMatchObject({
    mode,
    restored: 1,
    secrets: [expect.stringMatching(/^mem-/)],
    settings_declined: ["share_captured", "share_kinds", "transcripts", "trusted_servers"],
    archive_left_out: [{ what: "the setting distiller" }, { what: "the setting forge_command" }],
  });
  expect(readSettings(storePaths.home, storePaths)).toEqual({ ...DEFAULT_SETTINGS, ...settings });
  expect(readSettings(storePaths.home)).toEqual(DEFAULT_SETTINGS);
  expect((await store.remember({ body: "See ACME-654321 on db7.corp." })).redacted.sort()).toEqual(["host", "ticket"]);
  expect((await restore(file, storePaths)).settings).toEqual({});
});

test("a restore weakens no setting that is there, in the project or for all", async () => {
  const weak = {
    isolate_agents: false,
    capture: true,
    review: "outside",
    transcript_days: 90,
    capture_include: [SPIKES],
  };
  const file = await archiveWith({
    project: { ...weak, redact: [HOST], capture_exclude: [CODEX], share_captured: false },
  });
  const storePaths = createStorePaths();
  configure(storePaths.home, { ...STRICT, redact: [TICKET], share_captured: true });
  await restore(file, storePaths);
  expect(readSettings(storePaths.home, storePaths)).toEqual({
    ...DEFAULT_SETTINGS,
    ...STRICT,
    redact: [TICKET, HOST],
    capture_exclude: [...STRICT.capture_exclude, CODEX],
  });
});

test.each([
  { change: "lose their patterns", settings: {}, isSigned: false, fault: "was changed after" },
  {
    change: "cannot be used",
    settings: { redact: [{ name: "a", pattern: "(" }] },
    isSigned: true,
    fault: "has settings",
  },
])("an archive whose settings $change is refused", async ({ settings, isSigned, fault }) => {
  const file = await archiveWith({ project: { redact: [TICKET] } });
  const entries = await readZip(file);
  const contents = { ...JSON.parse(entries["archive.json"]), settings };
  if (isSigned) contents.digest = digestOf(contents);
  await writeZip(file, { ...entries, "archive.json": JSON.stringify(contents) });
  await expect(restore(file, createStorePaths())).rejects.toThrow(fault);
});

test.each([[[]], [["Mine."]]])(
  "access rules come too, but never in place of those that are there: %j",
  async (bodies) => {
    const theirs = ["memories/decisions/STORE.yaml", "memories/facts/STORE.yaml", "memories/facts/00/STORE.yaml"];
    const file = await archiveWith({ files: Object.fromEntries(theirs.map((path) => [path, rulesFor("theirs")])) });
    const { storePaths } = await storeWith(...bodies);
    writeFiles(storePaths.root, { [theirs[1]]: rulesFor("ours") });
    expect((await restore(file, storePaths)).left_out.map(({ what }) => what)).toEqual([theirs[2], theirs[1]]);
    const found = theirs.map(
      (path) => existsSync(join(storePaths.root, path)) && readFileSync(join(storePaths.root, path), "utf8"),
    );
    expect(found).toEqual([rulesFor("theirs"), rulesFor("ours"), false]);
  },
);

test("a store that is adopted beside the project's gets the project's protections", async () => {
  const { storePaths } = await storeWith("Mine.");
  configure(storePaths.state, { ...STRICT, redact: [TICKET] });
  const source = otherToolsStore(join(storePaths.dir, "theirs"), {
    "memories/facts/a.md": brainFile("a", "See ACME-123456."),
  });
  const options = { ...storePaths.location, inPlace: true };
  const { snapshot } = await adoptStore(source, options);
  await adoptStore(source, { ...options, snapshot, writersStopped: true });
  expect(readSettings(storePaths.home, storePathsOf(storePaths.home, source))).toMatchObject({
    ...STRICT,
    redact: [TICKET],
  });
  expect(readFileSync(join(source, "memories/facts/a.md"), "utf8")).toContain("[redacted:ticket]");
});
