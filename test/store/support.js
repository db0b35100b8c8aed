import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../../src/index.ts";
import { appendFrames } from "../../src/ledger/append.ts";
import { publishTip } from "../../src/ledger/head.ts";
import { parseRow } from "../../src/ledger/row.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { homeAt, IS_WINDOWS } from "../support/environment.js";
import { readFiles, scratchDir } from "../support/sandbox.js";
import { bundleLibrary, CLIENT } from "./library-bundle.js";

/** Where a scratch store and its parts will lie. */
export function createStorePaths() {
  const dir = scratchDir();
  const storePaths = storePathsOf(join(dir, "home"), join(dir, "store"));
  const location = { cwd: dir, path: storePaths.root, home: storePaths.home, env: {} };
  return {
    ...storePaths,
    dir,
    location,
    ledger: join(storePaths.root, "audit", "current.binlog"),
    revisions: join(storePaths.root, "audit", "revisions.sqlite"),
    index: join(storePaths.root, "index", ".cache", "search.sqlite"),
    log: () => readFileSync(join(storePaths.state, "kedge.log"), "utf8"),
    async open(options) {
      const store = await openStore({ ...location, ...options });
      onTestFinished(() => store.close());
      return store;
    },
  };
}

/** An open store that holds one memory for each body, a row each. */
export async function storeWith(...bodies) {
  const storePaths = createStorePaths();
  const store = await storePaths.open();
  const saved = bodies.length > 0 ? await store.rememberAll(bodies.map((body) => ({ body }))) : [];
  return { storePaths, store, ids: saved.map(({ id }) => id) };
}

export const bodiesOf = async (store) => (await store.list()).map(({ body }) => body).sort();
export const idsFound = async (store, query) => (await store.recall({ query })).hits.map(({ id }) => id);
/** Doctor's findings, but for the one that every scratch store has. */
export const failedChecks = async (store) =>
  (await store.doctor()).checks.filter(({ id, ok }) => ok === false && id !== "layout-no-sandbox-path");
export const refusalOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

export function rowsOf({ root }) {
  const rows = [];
  walkLedger(root, { visit: ({ payload, offset, end }) => rows.push({ ...parseRow(payload), offset, end }) });
  return rows;
}

/** Appends valid rows as another tool would, without the witness. */
export function appendForeign({ root }, ...rows) {
  const drafts = rows.map((row) => ({ actor: "other", op: "note", path: "", content_sha256: "", extra: {}, ...row }));
  const { bytes, tip } = sealRows(walkLedger(root).tip, drafts, 1n);
  appendFrames(root, bytes);
  publishTip(root, tip);
}

/** Changes a file in place. It is written until its ctime moves, since that clock can be coarse. */
export function alter(file, change) {
  const ctime = () => statSync(file, { bigint: true }).ctimeNs;
  const before = ctime();
  const bytes = change(readFileSync(file));
  do writeFileSync(file, bytes);
  while (ctime() === before);
}

export function runSql(file, sql) {
  const db = Database.open(file, 5000);
  try {
    return sql.startsWith("SELECT") ? db.all(sql) : db.exec(sql);
  } finally {
    db.close();
  }
}

/** Node's arguments for a client that makes `calls`. */
export function clientArguments(location, calls, dropRoot) {
  return [CLIENT, bundleLibrary(), JSON.stringify({ location, calls, dropRoot })];
}

/**
 * Makes `calls`, each [method, ...arguments], on the built library in a process of its own.
 * `ended` resolves to what it acknowledged before it ended.
 */
export function startClient(storePaths, calls, { killAt, record, dropRoot } = {}) {
  const preload = killAt || record ? ["--import", new URL("kill-at-step.js", import.meta.url).href] : [];
  const child = spawn(process.execPath, [...preload, ...clientArguments(storePaths.location, calls, dropRoot)], {
    env: { ...homeAt(storePaths.dir), KILL_AT: killAt, RECORD: JSON.stringify(record) },
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name].on("data", (chunk) => (output[name] += chunk));
  const ended = once(child, "close").then(([code, signal]) => {
    // Windows has no signals: a process that kills itself exits with 1, after the step that it has named.
    const killed = signal === "SIGKILL" || (IS_WINDOWS && code === 1 && /^(before|after) .*$/.test(output.stderr));
    if (code && !killed) throw new Error(output.stderr);
    const answers = output.stdout.split("\n").slice(0, -1);
    return { killed, step: output.stderr, answers: answers.map((line) => JSON.parse(line)) };
  });
  return { child, ended };
}

export const runClient = (...args) => startClient(...args).ended;

/** The hash of every file under `dir`, but for SQLite's shared memory, which readers write to. */
export function fingerprint(dir) {
  const files = Object.entries(readFiles(dir)).filter(([path]) => !path.endsWith("-shm"));
  return Object.fromEntries(files.map(([path, bytes]) => [path, sha256Hex(bytes)]));
}
