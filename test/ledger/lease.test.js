import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inspectLease, releaseLease, writeLease } from "../../src/ledger/lease.ts";
import { scratchDir } from "../support/sandbox.js";

const deadPid = () => spawnSync(process.execPath, ["-e", "0"], { env: {} }).pid;

function lease({ pid = process.pid, host = hostname(), seconds = 9, ...rest } = {}) {
  const now = Number(process.hrtime.bigint());
  return JSON.stringify({ pid, host, monotonic_ns: now, expiry_ns: now + seconds * 1e9, version: 1, ...rest });
}

function storeWith(text) {
  const root = scratchDir();
  const lock = join(root, ".lock");
  writeFileSync(lock, text);
  return { root, lock };
}

test.each([
  { what: "an empty file", text: () => "", state: "free" },
  { what: "a live process", text: () => lease(), state: "held" },
  { what: "another host, whatever its pid", text: () => lease({ host: "elsewhere", pid: deadPid() }), state: "held" },
  { what: "a dead process", text: () => lease({ pid: deadPid() }), state: "stale" },
  { what: "an expired lease", text: () => lease({ seconds: -1 }), state: "stale" },
  { what: "a lease from before a reboot", text: () => lease({ seconds: 3600 }), state: "stale" },
  { what: "broken JSON", text: () => '{"pid":', state: "unreadable" },
  { what: "null", text: () => "null", state: "unreadable" },
  { what: "a pid of zero", text: () => lease({ pid: 0 }), state: "unreadable" },
  { what: "no expiry", text: () => lease({ expiry_ns: undefined }), state: "unreadable" },
])("$what is $state", ({ text, state }) => {
  expect(inspectLease(storeWith(text()).root).state).toBe(state);
});

test.runIf(process.platform === "linux")("a dead process that has not been collected is stale", async () => {
  const child = spawn(process.execPath, ["-e", "0"], { env: {}, stdio: "ignore" });
  // Node collects children on its event loop, so this one stays a zombie until the test yields.
  while (!readFileSync(`/proc/${child.pid}/stat`, "latin1").includes(") Z"));
  expect(inspectLease(storeWith(lease({ pid: child.pid })).root).state).toBe("stale");
  await once(child, "exit");
});

test("inspecting or releasing creates no file", () => {
  const root = scratchDir();
  expect(inspectLease(root)).toEqual({ state: "free" });
  releaseLease(root);
  expect(readdirSync(root)).toEqual([]);
});

test("a lease is taken over a longer one, renewed and released on one inode", () => {
  const { root, lock } = storeWith(lease({ seconds: -1, writer: "w".repeat(300) }));
  const { ino } = statSync(lock);
  writeLease(root);
  const taken = JSON.parse(readFileSync(lock));
  expect(taken).toMatchObject({ pid: process.pid, host: hostname(), version: 1 });
  expect(inspectLease(root)).toEqual({ state: "held", holder: `pid ${process.pid} on ${hostname()}` });
  writeLease(root);
  expect(JSON.parse(readFileSync(lock)).expiry_ns).toBeGreaterThan(taken.expiry_ns);
  releaseLease(root);
  expect(statSync(lock)).toMatchObject({ ino, size: 0 });
});

test("releasing leaves a lease that another writer now holds", () => {
  const { root } = storeWith(lease({ host: "elsewhere" }));
  releaseLease(root);
  expect(inspectLease(root).state).toBe("held");
});
