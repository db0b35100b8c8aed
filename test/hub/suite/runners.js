import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { claudeSession, FIXING } from "../../capture/session.js";
import { prompt, start } from "../../hooks/support.js";
import { shareBytecode } from "../../support/init.js";
import { listProcesses } from "../../support/processes.js";
import { createSandbox, filesHolding, isRunning, KEDGE_BIN, writeFiles } from "../../support/sandbox.js";
import { createProject, createRelay } from "../support.js";

const FACT = "Invoices follow the Zanzibar numbering scheme, with a yearly prefix.";
const WAITS = 'console.log(process.env.KEDGE_STORE); process.stdin.on("end", () => process.exit(7)).resume()';

const workerOf = (pid) =>
  listProcesses().find(({ parent, line }) => parent === String(pid) && line.includes(" hub work"))?.pid;

export function runners(hub) {
  async function createRunner({ hasHome = true } = {}) {
    const shop = createProject(hub);
    const cora = await shop.member("cora", { role: "curator" });
    const id = await cora.share(FACT);
    await cora.sync();
    const box = createSandbox({ init: false });
    if (hasHome) shareBytecode(box.home);
    const env = {
      KEDGE_HUB_URL: hub.url,
      KEDGE_HUB_TOKEN: await shop.token("writer", "ci"),
      KEDGE_PROJECT: shop.project,
    };
    /** Resolves once the command is running. It then waits, so that the test can act as its agent. */
    const begin = async (script = WAITS) => {
      const args = [KEDGE_BIN, "run", "--", process.execPath, "-e", script];
      const child = spawn(process.execPath, args, { cwd: box.repo, env: { ...box.env, ...env } });
      onTestFinished(() => child.stdin.end());
      const exitCode = once(child, "exit").then(([code]) => code);
      const [store] = await once(createInterface({ input: child.stdout }), "line");
      return { child, store, exitCode };
    };
    const run = (line, more) => box.run(["run", "--", ...line], { env: { ...env, ...more } });
    return { cora, id, box, env, begin, run };
  }

  test("a runner is told what the team knows, reports at each stop, and keeps no text", async () => {
    const { cora, id, box, env, begin } = await createRunner();
    const { child, exitCode } = await begin();
    const session = claudeSession(box);
    session.hook(start());
    expect(session.hook(prompt("Which numbering scheme do invoices follow?")).context).toContain(FACT);
    box.json(["show", id]);
    const killed = workerOf(child.pid);
    process.kill(killed, "SIGKILL");
    const worker = await vi.waitUntil(() => workerOf(child.pid) !== killed && workerOf(child.pid), { timeout: 20_000 });
    writeFiles(box.repo, { ".omc/wiki/cache.md": "The cache is flushed on deploy." });
    session.turn("Look at the cache.");
    const waiting = async () => (await cora.store.hub.inbox()).candidates.map(({ by, memory }) => [by, memory.body]);
    await vi.waitFor(async () => expect(await waiting()).toEqual([["ci", "The cache is flushed on deploy."]]), {
      timeout: 40_000,
      // More often would meet the hub's limit on requests.
      interval: 400,
    });

    box.json(["remember", "Releases are cut on Tuesdays."]);
    child.stdin.end();
    expect(await exitCode).toBe(7);
    expect(isRunning(worker)).toBe(false);
    await cora.sync();
    expect(await cora.bodies()).toEqual([FACT, "Releases are cut on Tuesdays."]);
    expect((await cora.store.hub.status()).most_used).toMatchObject([{ id, injected: 1, opened: 1 }]);
    const left = ["Zanzibar", "zanzibar", "Tuesdays", env.KEDGE_HUB_TOKEN].flatMap((text) =>
      filesHolding(box.kedgeHome, text),
    );
    expect([left, readdirSync(join(box.kedgeHome, "stores")), existsSync(join(box.repo, ".git/kedge.json"))]).toEqual([
      [],
      [],
      false,
    ]);
  });

  test("an unattended runner sends its candidates, and its prompt gives no rule", async () => {
    const { cora, box, begin } = await createRunner();
    const { child, exitCode } = await begin();
    const env = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "0" };
    claudeSession(box, "run", { env }).say("Never edit the tests. Run them.", "They pass.", FIXING);
    const asAgent = { env: { ...env, CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "run" } };
    box.json(["remember", "Squash before merging.", "--kind", "preference"], asAgent);
    child.stdin.end();
    await exitCode;
    const { candidates } = await cora.store.hub.inbox();
    expect(candidates.map(({ memory }) => memory.body).sort()).toEqual([
      "Squash before merging.",
      expect.stringContaining("npm run test:unit"),
    ]);
  });

  test("a signal reaches the command, and a killed run is cleared away by the next", async () => {
    const { cora, id, box, begin } = await createRunner();
    const killed = await begin();
    const worker = workerOf(killed.child.pid);
    killed.child.kill("SIGKILL");
    // A later version of Kedge may be the one to read this record.
    const record = join(box.kedgeHome, "runners", "runs", `${basename(killed.store)}.json`);
    expect(JSON.parse(readFileSync(record, "utf8"))).toHaveProperty("leftovers");
    await vi.waitUntil(() => !isRunning(worker), { timeout: 20_000 });
    box.json(["show", id]);
    box.json(["remember", "Learnt before the kill."]);

    const { child, exitCode } = await begin();
    const straggler = { KEDGE_STORE: killed.store, KEDGE_RUNNER: "1" };
    expect([box.json(["remember", "Too late."], { env: straggler }).ok, existsSync(killed.store)]).toEqual([
      false,
      false,
    ]);
    child.kill("SIGTERM");
    expect(await exitCode).toBe(143);
    await cora.sync();
    expect(await cora.bodies()).toContain("Learnt before the kill.");
    expect((await cora.store.hub.status()).most_used).toMatchObject([{ id, opened: 1 }]);
    expect(filesHolding(box.kedgeHome, "Zanzibar")).toEqual([]);
  });

  test("whatever is wrong with the hub or the variables, the command runs and its exit code stands", async () => {
    const { box, run } = await createRunner({ hasHome: false });
    const line = ["sh", "-c", 'echo "$1"; exit 5', "sh", "--json"];
    const ran = (stderr) => ({ status: 5, stdout: "--json\n", stderr });
    expect(run(line, { KEDGE: "off" })).toMatchObject(ran(""));
    expect(box.run(["run", "--", ...line])).toMatchObject(ran(""));
    expect(run(line, { KEDGE_PROJECT: "" })).toMatchObject(ran(expect.stringContaining("KEDGE_PROJECT")));
    expect(run(["no-such-program"], { KEDGE: "off" })).toMatchObject({
      status: 127,
      stderr: expect.stringContaining("not found"),
    });
    expect(existsSync(box.kedgeHome)).toBe(false);
    expect(run(line, { KEDGE_HUB_KEY: "0".repeat(64) })).toMatchObject(ran(expect.stringContaining("not signed")));

    expect(run(line)).toMatchObject(ran(""));

    const silent = createServer();
    await once(silent.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => silent.close());
    const KEDGE_HUB_URL = `http://127.0.0.1:${silent.address().port}`;
    expect(run(line, { KEDGE_HUB_URL })).toMatchObject(ran(expect.stringContaining("no answer in time")));
  });

  test("a damaged file that an earlier run left is named, and only a damaged pin keeps the team's memories out", async () => {
    const { box, run } = await createRunner();
    const recall = [process.execPath, KEDGE_BIN, "recall", "invoices"];
    run(["true"]);
    const runners = join(box.kedgeHome, "runners");
    const kept = join(
      runners,
      readdirSync(runners).find((name) => name !== "runs"),
    );
    writeFiles(runners, { "runs/0123456789abcdef.json": '{"left' });
    writeFiles(kept, { "outbox/1-cut.json": '[{"op' });
    expect(run(recall)).toMatchObject({
      stdout: expect.stringContaining(FACT),
      stderr: expect.stringContaining("1-cut.json is damaged"),
    });

    writeFiles(kept, { "pin.json": '{"pub' });
    expect(run(["true"]).stderr).toMatch(/without memory.*pin\.json is not valid JSON.*delete it/);
  });

  test("without the team's memories a check fails and says why, and other work goes on", async () => {
    const { run } = await createRunner();
    const check = [process.execPath, KEDGE_BIN, "check", "--diff", "main"];
    const refused = { KEDGE_HUB_TOKEN: "unknown" };
    expect(run(check)).toMatchObject({ status: 0, stderr: "" });
    expect(run(check, refused)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("Nothing was checked"),
    });
    expect(run(["true"], refused)).toMatchObject({ status: 0, stderr: expect.stringContaining("token") });
    expect(run(check, { KEDGE_HUB_TOKEN: "" }).stderr).toMatch(/Nothing was checked.*KEDGE_HUB_TOKEN must be set/);
  });

  test("settle reads a pull request with no shell, and is silent whatever happens", async () => {
    const { cora, id, box, env } = await createRunner();
    const settle = (args, options) =>
      expect(box.run(["settle", ...args], options)).toMatchObject({ status: 0, stdout: "", stderr: "" });
    settle(["--no-such-flag", "--pr"]);
    settle(["--store"]);
    box.json(["init", "--host", "none"]);
    box.json(["hub", "join", hub.url, "--project", env.KEDGE_PROJECT], { env });
    const url = "https://forge.example/acme/shop/pull/41";
    const used = async () => (await cora.store.hub.status()).most_used;
    settle(["--pr", url]);
    box.json(["show", id]);
    expect(await used()).toEqual([]);

    const forge = join(box.root, "forge.cjs");
    const answer = (state) =>
      writeFileSync(
        forge,
        `console.log(JSON.stringify({ state: "${state}", body: process.argv[2].startsWith("${url}") && "Uses ${id}." }))`,
      );
    box.json(["config", "forge_command", JSON.stringify([process.execPath, forge])]);
    answer("OPEN");
    settle(["--pr", `${url}?$(touch\${IFS}pwned)`]);
    expect([await used(), existsSync(join(box.repo, "pwned"))]).toMatchObject([
      [{ id, opened: 1, provisional: 1, cited: 0 }],
      false,
    ]);
    answer("MERGED");
    settle([], { input: JSON.stringify({ tool_input: { command: `gh pr merge ${url}` } }) });
    expect(await used()).toMatchObject([{ provisional: 0, cited: 1 }]);
    settle(["--pr", url], { env: { KEDGE_FORGE_COMMAND: "false" } });
    expect(box.json(["status"]).warnings).toEqual([expect.stringContaining("The forge command failed")]);
  });

  test("a member's hooks leave the network to a refresh, and captured material stays unless the owner opts in", async () => {
    const { cora, box, env } = await createRunner();
    box.json(["init", "--host", "none"]);
    box.json(["hub", "join", hub.url, "--project", env.KEDGE_PROJECT], { env });
    const session = claudeSession(box);
    const noteAndStop = async (name) => {
      writeFiles(box.repo, { [`.omc/wiki/${name}.md`]: `A note on the ${name}.` });
      session.turn(`Look at the ${name}.`);
      return (await cora.store.hub.inbox()).candidates.map(({ memory }) => memory.body);
    };
    session.hook(start());
    expect(box.json(["list"]).memories).toMatchObject([{ body: FACT }]);
    expect(await noteAndStop("cache")).toEqual([]);
    box.json(["config", "share_captured", "true"]);
    expect(await noteAndStop("queue")).toEqual(["A note on the queue."]);
    expect(box.json(["inbox", "--hub"])).toMatchObject({ code: "ROLE_REFUSED" });
    box.json(["hub", "join", hub.url, "--project", env.KEDGE_PROJECT], {
      env: { KEDGE_HUB_TOKEN: cora.address.token },
    });
    expect(box.json(["inbox", "--hub", "accept", "--all"], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
      code: "OWNER_ONLY",
    });
    expect(box.json(["inbox", "accept", "--all", "--hub"]).accepted).toHaveLength(1);
    await cora.sync();
    expect(await cora.bodies()).toEqual(["A note on the queue.", FACT]);
  });

  test("what a runner corrects while the hub is down arrives with its next run", async () => {
    const { cora, id, box, env, begin } = await createRunner();
    const relay = await createRelay(hub);
    env.KEDGE_HUB_URL = relay.url;
    const kedge = (...args) =>
      promisify(execFile)(process.execPath, [KEDGE_BIN, ...args], { cwd: box.repo, env: box.env });
    const end = ({ child, exitCode }) => child.stdin.end() && exitCode;
    const first = await begin();
    await kedge("remember", "The queue holds ten.", "--key", "queue");
    await kedge("sync");
    relay.change = () => Promise.reject(new Error("down"));
    await kedge("remember", "The queue holds twenty.", "--key", "queue");
    await kedge("remember", "Invoices are numbered from one.", "--supersedes", id);
    expect([await end(first), filesHolding(box.kedgeHome, "Zanzibar")]).toEqual([7, []]);
    relay.change = undefined;
    await end(await begin());
    await cora.sync();
    expect(await cora.bodies()).toEqual(["Invoices are numbered from one.", "The queue holds twenty."]);
  });
}
