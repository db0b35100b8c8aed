import { spawnSync } from "node:child_process";
import { linkSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { lazy } from "../../src/model/lazy.ts";
import { copyOfSource, npmVariables } from "../support/checkout.js";
import { cleanEnv } from "../support/environment.js";
import { codeBlocks } from "../support/readme.js";
import { createSandbox, scratchDir, waitForRefreshes, writeFiles } from "../support/sandbox.js";
import { hookCall } from "../support/server-hooks.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
// Were it a link, tsc would load Node's types by two paths.
const MODULES = realpathSync(join(CHECKOUT, "node_modules"));
const MAX_INSTALL_BYTES = 120_000_000;
const FACT = "Money is kept as integer cents.";

const CONSUMER = `import { openStore, restoreArchive } from "kedge";

const store = await openStore({ cwd: process.cwd() });
const { id } = await store.remember({ body: "Tax on cents rounds half up." });
const { hits } = await store.recall({ query: "cents", limit: 10 });
// @ts-expect-error: were the types missing or loose, this would pass.
const _wrong: number = id;
const { path } = await store.exportArchive("../all.zip");
await restoreArchive(path, { path: "../restored", acceptIntegrity: true });
await store.close();
console.log(JSON.stringify({ id, found: hits.map((hit) => hit.id) }));
`;

const COUNTER = `import { openStore } from "kedge";

const store = await openStore({ cwd: process.cwd() });
console.log((await store.recall({ query: "rounds totals" })).hits.length);
await store.close();
`;

// Without skipLibCheck, a declaration that needs one of our development packages fails.
const TSCONFIG = {
  compilerOptions: { strict: true, module: "nodenext", target: "es2023", types: [] },
  files: ["main.ts", join(MODULES, "@types/node/index.d.ts")],
};

function run(command, args, options) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", ...options });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${error ?? stdout + stderr}`);
  return stdout;
}

/** Packing rebuilds dist/, which other tests are running. */
function copyOfCheckout() {
  const copy = copyOfSource();
  symlinkSync(MODULES, join(copy, "node_modules"));
  return copy;
}

const tarball = lazy(() => {
  const copy = copyOfCheckout();
  const name = run("npm", ["pack", "--silent"], { cwd: copy }).trim().split("\n").at(-1);
  return join(copy, name);
});

function gitUrl() {
  const commit = run("git", ["rev-parse", "HEAD"], { cwd: CHECKOUT }).trim();
  return `git+${pathToFileURL(CHECKOUT).href}#${commit}`;
}

const NPM_INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

function installedNode(version) {
  const [folder, name] = [scratchDir(), `node-${process.platform}-${process.arch}`];
  run("npm", [...NPM_INSTALL, "--prefix", folder, `${name}@${version}`]);
  return join(folder, "node_modules", name, "bin", "node");
}

const node24 = lazy(() => installedNode(24));

function installInNewProject(args, env = process.env) {
  const project = scratchDir();
  writeFiles(project, {
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify(TSCONFIG),
    "main.ts": CONSUMER,
  });
  run("npm", [...NPM_INSTALL, ...args], { cwd: project, env });
  return project;
}

function bytesIn(folder) {
  return readdirSync(folder, { recursive: true }).reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);
}

test("installed as a dependency by npm 12, every door and the types work, in under 120 MB", {
  timeout: 600_000,
}, () => {
  const project = installInNewProject([tarball()], withNpm(12).env);
  const { home, repo, env } = createSandbox({ init: false });
  const inRepo = { cwd: repo, env };
  const kedge = (...args) => JSON.parse(run(join(project, "node_modules/.bin/kedge"), ["--json", ...args], inRepo));

  kedge("init", "--host", "claude");
  const { id } = kedge("remember", FACT, "--kind", "preference");
  expect(kedge("recall", "cents").hits).toMatchObject([{ id }]);

  const { public_key } = kedge("consolidate");
  const audit = [
    join(project, "node_modules/kedge/verifier/verify_ledger.py"),
    kedge("verify").store,
    "--key",
    public_key,
  ];
  expect(JSON.parse(run("python3", audit, inRepo))).toMatchObject({ ok: true, signatures_checked: 1 });
  expect(kedge("consolidate", "--compact").compacted).toHaveLength(1);

  const { hooks } = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8"));
  const { command } = hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id: "one", cwd: repo });
  expect(readFileSync(join(home, ".kedge/kedge.sh"), "utf8")).toContain(project);
  expect(run("sh", ["-c", command], { ...inRepo, input })).toContain(FACT);

  run(join(MODULES, ".bin/tsc"), [], { cwd: project });
  const library = JSON.parse(run(process.execPath, [join(project, "main.js")], inRepo));
  expect(library.found.sort()).toEqual([id, library.id].sort());

  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const initialize = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello })}\n`;
  expect(run(join(project, "node_modules/.bin/kedge"), ["mcp"], { ...inRepo, input: initialize })).toContain(
    "serverInfo",
  );

  for (const name of ["memory.schema.json", "INTEROP.md"]) {
    expect(readFileSync(join(project, "node_modules/kedge", name))).toEqual(readFileSync(join(CHECKOUT, name)));
  }

  const sdks = pathToFileURL(join(project, "node_modules/kedge/dist/capture/distil/sdks.js"));
  const listProviders = `import("${sdks}").then((sdks) => console.log(Object.keys(sdks).join()))`;
  expect(run(process.execPath, ["-e", listProviders], inRepo)).toContain("anthropic,openai");
  const proxied = `import("${new URL("../../platform/http/proxy.js", sdks)}").then((all) => console.log(Object.keys(all)))`;
  expect(run(process.execPath, ["-e", proxied], inRepo)).toContain("fetchByProxy");
  expect(bytesIn(join(project, "node_modules"))).toBeLessThan(MAX_INSTALL_BYTES);
});

test("one install without scripts serves Node 20 and Node 24 in turn, silently", { timeout: 600_000 }, () => {
  const project = installInNewProject(["--ignore-scripts", "--engine-strict", tarball()]);
  expect(readFileSync(join(project, "package-lock.json"), "utf8")).not.toContain("hasInstallScript");
  const installed = join(project, "node_modules/kedge");
  const { root, home, repo, env } = createSandbox({ init: false });
  const quietly = (command, args, input) => {
    const { status, stdout, stderr } = spawnSync(command, args, { cwd: repo, env, input, encoding: "utf8" });
    waitForRefreshes(root);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout;
  };

  // The hooks record this path, and an upgrade puts another Node there.
  const node = join(project, "node");
  const upgradeTo = (binary) => {
    rmSync(node, { force: true });
    linkSync(binary, node);
  };
  const kedge = (...args) => JSON.parse(quietly(node, [join(installed, "dist/kedge.cjs"), "--json", ...args]));
  const hook = (event, session, fields) => {
    const { hooks } = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8"));
    const payload = { hook_event_name: event, session_id: session, cwd: repo, ...fields };
    const { command, input } = hooks[event][0].hooks[0];
    if (command) return quietly("sh", ["-c", command], JSON.stringify(payload));
    const server = JSON.parse(readFileSync(join(home, ".claude.json"), "utf8")).mcpServers.kedge;
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: hookCall("claude", input.key, payload) };
    const recall = { ...call, id: 2, params: { name: "recall", arguments: { query: "rounds totals" } } };
    const replies = quietly(server.command, server.args, `${JSON.stringify(call)}\n${JSON.stringify(recall)}\n`);
    expect(replies.split("\n").find((line) => line.includes('"id":2'))).toContain("mem-");
    return replies.split("\n").find((line) => line.includes('"id":1'));
  };
  writeFiles(project, { "count.js": COUNTER });

  const saved = [];
  const doMainJob = (topic) => {
    const fact = `The ${topic} service rounds its totals down.`;
    saved.push(kedge("remember", fact, "--kind", "fact").id);
    const found = kedge("recall", "rounds totals").hits.map(({ id }) => id);
    expect(found.sort()).toEqual(saved.toSorted());
    expect(JSON.parse(hook("SessionStart", topic, { source: "startup" }))).toEqual({
      hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: expect.stringContaining(FACT) },
    });
    const prompt = `How does the ${topic} service round its totals?`;
    expect(hook("UserPromptSubmit", `${topic}-asking`, { prompt })).toContain(fact);
    expect(Number(quietly(node, [join(project, "count.js")]))).toBe(saved.length);
    expect(kedge("remember", `The ${topic} queue is drained nightly.`, "--dry-run")).toHaveProperty("id");
    expect(kedge("verify")).toMatchObject({ ok: true });
  };

  const node20 = installedNode("20.12");
  upgradeTo(node20);
  kedge("init", "--host", "claude");
  kedge("remember", FACT, "--kind", "preference");
  doMainJob("billing");
  upgradeTo(node24());
  doMainJob("payroll");

  // As on a system for which no binary is shipped: Node 24 uses its own SQLite, and Node 20 says what to do.
  const binaries = join(installed, "dist/sqlite");
  renameSync(binaries, `${binaries}-away`);
  doMainJob("shipping");
  upgradeTo(node20);
  const refused = spawnSync(node, [join(installed, "dist/kedge.cjs"), "recall", "totals"], { cwd: repo, env });
  expect(String(refused.stderr)).toMatch(/SQLite does not load on this system.*Node 24/s);
  renameSync(`${binaries}-away`, binaries);
  doMainJob("refund");
});

const installedNpms = new Map();

/** A scratch prefix, and an environment in which `npm` is of this major version. Node 24 runs them all. */
function withNpm(major) {
  const [folder, prefix] = [installedNpms.get(major) ?? scratchDir(), scratchDir()];
  const node = dirname(node24());
  if (!installedNpms.has(major)) run("npm", [...NPM_INSTALL, "--prefix", folder, `npm@${major}`]);
  installedNpms.set(major, folder);
  const PATH = [join(folder, "node_modules/.bin"), node, process.env.PATH].join(":");
  const env = { ...cleanEnv(scratchDir()), ...npmVariables(), PATH, npm_config_prefix: prefix };
  expect(run("npm", ["--version"], { env })).toMatch(`${major}.`);
  return { prefix, env };
}

/** The arguments of the README's global install from a source that fits the pattern, less that source. */
function readmeInstall(source) {
  const lines = codeBlocks("sh").flatMap((block) => block.match(/^npm install --global [^#\n]*[^#\s]/gm) ?? []);
  const words = lines.map((line) => line.split(" ")).find((all) => source.test(all.at(-1)));
  expect(words, `the README's command for ${source}`).toBeDefined();
  return words.slice(1, -1);
}

const SOURCES = {
  "a packed file": () => [...readmeInstall(/\.tgz$/), tarball()],
  "a git URL": () => [...readmeInstall(/^git\+/), gitUrl()],
};

// An install from git takes most of a minute, so only npm 11 does one: it needs the most of `prepare.js`.
test.for([
  [10, "a packed file"],
  [12, "a packed file"],
  [11, "a git URL"],
])("with npm %i, the README's one command installs from %s", { timeout: 600_000 }, ([major, from]) => {
  const npm = withNpm(major);
  run("npm", SOURCES[from](), { cwd: scratchDir(), env: npm.env });
  const { repo, env } = createSandbox({ init: false });
  const kedge = (...args) => run(join(npm.prefix, "bin", "kedge"), args, { cwd: repo, env });
  expect(kedge("init")).toContain("Kedge is on");
  expect(kedge("remember", FACT)).toContain("Saved");
  expect(kedge("recall", "cents")).toContain(FACT);
});

test("where npm would leave a link to its deleted clone, the install fails and names the flag", () => {
  const { env } = withNpm(10);
  expect(() => run("npm", ["install", "--global", gitUrl()], { cwd: scratchDir(), env })).toThrow(
    "Run the command again with --install-links.",
  );
});
