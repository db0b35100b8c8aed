import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editInEditor } from "../../src/cli/editor.ts";
import { openIn } from "../api/support.js";
import { createSandbox } from "../support/sandbox.js";

/** Runs a command under --json, and checks the envelope that every command shares. */
function envelope(box, args, exitCode, options) {
  const { status, stdout } = box.run(["--json", ...args], options);
  const output = JSON.parse(stdout);
  expect({ ...output, status }, args.join(" ")).toMatchObject({
    status: exitCode,
    exit_code: exitCode,
    ok: exitCode === 0,
  });
  if (exitCode > 1) for (const field of ["error", "code", "remedy"]) expect(output[field]).toMatch(/\w/);
  return output;
}

test("a memory's life, through --json", () => {
  const box = createSandbox();
  const done = (...args) => {
    const output = envelope(box, args, 0);
    expect(output.command).toBe(args[0]);
    return output;
  };
  expect(done("remember", "Staging is eu-west-1.", "--dry-run").dry_run).toBe(true);
  const { id, seq } = done("remember", "Staging is eu-west-1.", "--key", "region");
  expect(seq).toBe(1);
  expect(done("recall", "where is staging?").hits).toMatchObject([
    { id, key: "region", freshness: "unanchored", agent: "owner" },
  ]);
  expect(readFileSync(done("show", id).memory.file, "utf8")).toContain("eu-west-1");
  expect(done("edit", id, "--body", "Staging is eu-west-2.").memory.title).toBe("Staging is eu-west-2.");
  expect(done("forget", id, "--reason", "Moved.").seq).toBe(3);
  expect(done("list").memories).toEqual([]);
  expect(done("list", "--all").memories).toMatchObject([{ id, status: "forgotten" }]);
  expect(done("undo", id).memory).toMatchObject({ status: "active", body: "Staging is eu-west-2." });
  expect(done("history", id).history.map((change) => change.seq)).toEqual([1, 2, 3, 4]);
  expect(done("status").counts.active).toBe(1);
  expect(done("verify")).toMatchObject({ rows: 4, tip_chain: expect.stringMatching(/[0-9a-f]{64}/) });
});

test("usage errors and refusals have the envelope, and write nothing", () => {
  const box = createSandbox();
  const cases = [
    [[], "No command"],
    [["remembr", "x"], "Did you mean remember"],
    [["list", "--bogus"], "--bogus"],
    [["remember", "x", "--title"], "--title"],
    [["remember", "Use pnpm.", "-t", "tools"], "Unknown option -t"],
    [["recall", "tax", "--limit", "1.5"], '"limit" must be a whole number'],
    [["show", "mem-aaaaaaaaaa"], "mem-aaaaaaaaaa"],
    [["edit", "mem-aaaaaaaaaa"], "changes nothing"],
    [["config", "--unset"], "takes a name"],
    [["init", "--host", "emacs"], "emacs"],
    [["import", "--from", "claude", "--project", "blog"], "this project's"],
    [["list", "--store", "typo"], "no store"],
  ];
  for (const [args, cause] of cases) expect(envelope(box, args, 2).error).toContain(cause);
  expect(box.run(["list", "--bogus"])).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("kedge list --help"),
  });
  expect(box.json(["verify"]).rows).toBe(0);
  expect(existsSync(join(box.repo, "typo"))).toBe(false);
});

test("a problem exits with 1, a lock with 3 and a damaged ledger with 4", async () => {
  const box = createSandbox({ spawns: true });
  const store = await openIn(box);
  const [{ id }] = await store.rememberAll([{ body: "One." }, { body: "Two." }]);
  appendFileSync((await store.show(id)).file, "Added outside.");
  expect(envelope(box, ["status"], 1).withheld).toMatchObject([{ id }]);
  writeFileSync(join(box.store, ".lock"), "another writer's lease");
  expect(envelope(box, ["remember", "Three.", "--dry-run"], 3).code).toBe("LOCKED");
  writeFileSync(join(box.store, ".lock"), "");
  const audit = join(box.store, "audit");
  const segment = join(
    audit,
    readdirSync(audit).find((name) => name.endsWith(".binlog")),
  );
  writeFileSync(segment, readFileSync(segment).fill(0, 60, 64));
  expect(envelope(box, ["verify"], 4).code).toBe("LEDGER_DAMAGED");
});

test("text may look like a flag", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "--", "Never", "pass", "--force", "or", "-f"]);
  expect(box.json(["show", id]).memory.body).toBe("Never pass --force or -f");
  for (const query of [["--force"], ["--", "--force"], ["pass", "-rf"]]) {
    expect(box.json(["recall", ...query]).hits).toMatchObject([{ id }]);
  }
});

test("stored text cannot drive the terminal, and --json still holds all of it", async () => {
  const box = createSandbox();
  const controls = ["\x1b", "\x07", "\x9b", "\x08", "\u202e", "\u{e0041}"];
  const text = `deploy ${controls.join("[2J")}`;
  const { id } = await (await openIn(box)).remember({ body: text, title: text, tags: [text], key: text });
  for (const args of [["show", id], ["list"], ["recall", "deploy"], ["history", id], ["show", id, "--json"]]) {
    const { stdout } = box.run(args);
    expect(stdout).toContain("deploy");
    expect(controls.filter((control) => stdout.includes(control))).toEqual([]);
  }
  expect(box.json(["show", id]).memory.body).toBe(text);
});

test("an agent's shell writes as an agent and is refused the owner's acts, whatever --agent says", () => {
  const box = createSandbox();
  const shell = { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "s1" } };
  const saved = (args, options) => box.json(["show", box.json(args, options).id]).memory;
  expect(saved(["remember", "One."], shell)).toMatchObject({ origin: "agent", agent: "claude", session: "s1" });
  expect(saved(["remember", "Two.", "--agent", "owner"], shell).origin).toBe("agent");
  const owners = saved(["remember", "Three.", "--agent", "codex"]);
  expect(owners).toMatchObject({ origin: "owner", agent: "codex" });
  expect(saved(["edit", owners.id, "Four."], shell)).toMatchObject({ origin: "agent", agent: "claude" });
  appendFileSync(owners.file, "Added outside.");
  for (const args of [["accept"], ["config", "isolate_agents", "false"], ["undo", owners.id], ["uninstall"]]) {
    expect(envelope(box, args, 2, shell).code).toBe("OWNER_ONLY");
  }
});

test("import names bad lines, and still reports what came in", () => {
  const output = envelope(createSandbox(), ["import", "-"], 2, { input: '{"body":"Good."}\nbad\n' });
  expect(output).toMatchObject({ imported: 1, skipped: 1, error: expect.stringContaining("line 2") });
});

test("init with a named store does not claim to have switched the project on", () => {
  const box = createSandbox({ init: false });
  expect(box.run(["init", "--host", "none", "--store", "../named"]).stdout).toContain("wherever KEDGE_STORE names it");
  expect(box.json(["list"]).code).toBe("NOT_INITIALISED");
});

test("the editor's text is what gets saved", async () => {
  const env = { PATH: process.env.PATH, EDITOR: "echo Two. >>" };
  expect(await editInEditor("One.", env, async (text) => text)).toBe("One.\nTwo.");
});
