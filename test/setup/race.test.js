import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, utimesSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { claude } from "../../src/clients/claude/setup.ts";
import { editLiveFile } from "../../src/setup/edit-live-file.ts";
import { planAddition, planRemoval } from "../../src/setup/settings-file.ts";
import { createHome, SETTINGS, STATE } from "./home.js";

const WRITER = fileURLToPath(new URL("racing-writer.js", import.meta.url));

const stateFile = (home) => ({ ...claude.files(home.context).server, client: "claude", role: "server" });

test.each([STATE, SETTINGS])("a client that writes %s under its lock all the while loses nothing", async (name) => {
  const home = createHome({ [name]: '{"count": 0}' });
  const writer = spawn(process.execPath, [WRITER, home.path(name)]);
  await once(writer.stdout, "data");
  for (const step of [home.install, home.uninstall, home.install]) step();
  writer.stdin.end();
  expect(await text(writer.stdout)).toBe("lost 0\n");
  expect(home.report("claude")).toMatchObject({ installed: true, problems: [] });
  expect(existsSync(`${home.path(name)}.lock`)).toBe(false);
});

test("a lock that a dead client left is taken over", () => {
  const home = createHome({ [STATE]: "{}" });
  mkdirSync(home.path(`${STATE}.lock`));
  utimesSync(home.path(`${STATE}.lock`), 1, 1);
  home.install();
  expect([Object.keys(home.json(STATE)), existsSync(home.path(`${STATE}.lock`))]).toEqual([["mcpServers"], false]);
});

test.each([
  { file: "was there", files: { [STATE]: "{}" } },
  { file: "was not there", files: {} },
])("a write without the lock, just before Kedge's, survives in a file that $file", ({ files }) => {
  const home = createHome(files);
  const file = stateFile(home);
  const writes = ['{"numStartups": 2}'];
  const write = () => writes.length > 0 && writeFileSync(file.path, writes.pop());
  editLiveFile(file, () => planAddition(file), write);
  expect(Object.keys(home.json(STATE))).toEqual(["numStartups", "mcpServers"]);
});

test("uninstalling does not delete a file of Kedge's making to which the client has just added", () => {
  const home = createHome();
  home.install();
  const file = {
    ...stateFile(home),
    receipt: { createdFile: true, footprint: { created: ["", "/mcpServers"], blanks: {} } },
  };
  let isFirst = true;
  const write = () => {
    if (isFirst) home.edit(STATE, (state) => Object.assign(state, { numStartups: 2 }));
    isFirst = false;
  };
  editLiveFile(file, () => planRemoval(file), write);
  expect(home.json(STATE)).toEqual({ numStartups: 2 });
});

test("entries that a client's stale copy has overwritten are put back", () => {
  const home = createHome({ [STATE]: "{}" });
  const file = stateFile(home);
  let plans = 0;
  editLiveFile(file, () => {
    if (++plans === 2) writeFileSync(file.path, '{"numStartups": 2}');
    return planAddition(file);
  });
  expect(Object.keys(home.json(STATE))).toEqual(["numStartups", "mcpServers"]);
});

test("a write into the file that was replaced, by a client that had it open, is rescued", () => {
  const home = createHome({ [STATE]: "{}" });
  const file = stateFile(home);
  const fd = openSync(file.path, "r+");
  const change = planAddition(file);
  let isWritten = false;
  // The change's `before` is next looked at once the file has been replaced.
  const watched = {
    ...change,
    get before() {
      if (!isWritten && home.read(STATE) === change.text) {
        writeFileSync(fd, '{"numStartups": 2}');
        isWritten = true;
      }
      return change.before;
    },
  };
  editLiveFile(file, () => (isWritten ? planAddition(file) : watched));
  closeSync(fd);
  expect(Object.keys(home.json(STATE))).toEqual(["numStartups", "mcpServers"]);
});

test("a large file keeps every byte, and a fault in it is named by its real line", () => {
  const projects = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`/p/${at}`, { note: '$& "}] \\' }]));
  const state = {
    projects,
    mcpServers: { other: { env: projects } },
    log: "x".repeat(20_000),
    tips: Object.keys(projects),
  };
  const before = JSON.stringify(state, null, "\t");
  const home = createHome({ [STATE]: before });
  home.install();
  expect(home.json(STATE)).toMatchObject({ ...state, mcpServers: { ...state.mcpServers, kedge: { type: "stdio" } } });
  home.uninstall();
  expect(home.read(STATE)).toBe(before);
  writeFileSync(home.path(STATE), JSON.stringify({ projects, mcpServers: [] }, null, 2));
  expect(home.install).toThrow("line 6004");
});
