// What every client must do. A new one is held to it once it is in CLIENT_NAMES, and then needs two fixtures of the
// shop session in rig/shop.js: its hook payloads in fixtures/hooks/NAME.json, and fixtures/transcripts/NAME/shop.*.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { describe, expect, test } from "vitest";
import { agentsOfShell } from "../src/clients/agent-shell.ts";
import { CLIENT_HOOKS } from "../src/clients/hooks.ts";
import { CLIENT_NAMES } from "../src/clients/names.ts";
import { PROFILES } from "../src/clients/profiles.ts";
import { SESSION_LOGS } from "../src/clients/session-logs.ts";
import { CLIENT_SETUPS } from "../src/clients/setups.ts";
import { loadingOf } from "../src/code/canon/loading.ts";
import { KedgeError } from "../src/model/errors.ts";
import { detectClients } from "../src/setup/clients.ts";
import { SHOP_FILES } from "./rig/shop.js";
import { createHome } from "./setup/home.js";
import { createSandbox, scratchDir } from "./support/sandbox.js";
import { readAll, sample, saved } from "./support/transcripts.js";

const RECORDED_IN = "/home/dev/shop";

const fixture = (path) => new URL(`fixtures/${path}`, import.meta.url);
const holding = (text) => expect.stringContaining(text);
const having = (fields) => expect.objectContaining(fields);

/** Each recorded payload that means something to Kedge, with its event. */
function recordedCalls(client, repo = RECORDED_IN) {
  const payloads = JSON.parse(readFileSync(fixture(`hooks/${client}.json`), "utf8").replaceAll(RECORDED_IN, repo));
  return Object.values(payloads)
    .map((payload) => ({ payload, event: CLIENT_HOOKS[client].parse(payload, {}) }))
    .filter(({ event }) => event);
}

/** Runs the client's hook on its first recorded payload of this kind that `fits`, and gives what the hook printed. */
function send(box, client, kind, fits = ({ source = "startup" }) => source === "startup") {
  const { payload, event } = recordedCalls(client, box.repo).find(({ event }) => event.kind === kind && fits(event));
  const input = JSON.stringify(payload).replaceAll(event.session, "one-session").replaceAll("/home/dev", box.home);
  const { status, stdout, stderr } = box.run(["hook", client], { input, env: { KEDGE_ATTENDED: "1" } });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

function shopLog(client, repo = RECORDED_IN) {
  const names = readdirSync(fixture(`transcripts/${client}`));
  const name = names.find((one) => parse(one).name === "shop") ?? expect.unreachable(`${client} has no shop session.`);
  return saved(sample(client, name).replaceAll(RECORDED_IN, repo), name);
}

test.each(["hooks", "transcripts"])("fixtures/%s has every client, and no other", (folder) => {
  const names = readdirSync(fixture(folder)).filter((name) => !name.endsWith(".md"));
  expect(names.map((name) => parse(name).name).sort()).toEqual(CLIENT_NAMES.toSorted());
});

describe.each(CLIENT_NAMES)("%s", (client) => {
  const { home, shell, instructions, program } = PROFILES[client];
  const reader = SESSION_LOGS[client];

  test("each list has its own part under its name", () => {
    for (const list of [CLIENT_HOOKS, CLIENT_SETUPS]) expect(list[client].name).toBe(client);
  });

  test("each mark of its shell tells its agent, and no other", () => {
    expect(shell.marks).not.toEqual([]);
    for (const mark of shell.marks) expect(agentsOfShell({ [mark]: "1" })).toMatchObject([{ agent: client }]);
  });

  test("its usual instruction files are loaded at the start", () => {
    const files = instructions.files.map((path) => ({ path, isConditional: false, imports: [] }));
    expect(loadingOf(client, files, () => true).loaded).toEqual(instructions.files);
  });

  test("it is found by its home folder or its command", () => {
    const user = createHome();
    expect(detectClients(user.context, `/opt/bin/${program}`)).toEqual([client]);
    mkdirSync(user.path(home.path), { recursive: true });
    expect(detectClients(user.context)).toEqual([client]);
  });

  test("installing twice is installing once, and uninstalling leaves the home as it was", () => {
    const user = createHome({}, [client]);
    const before = user.snapshot();
    user.install();
    const installed = user.snapshot();
    expect(installed.names).toContain(home.path);
    expect(user.report(client)).toMatchObject({ installed: true, problems: [] });
    user.install();
    expect(user.snapshot()).toEqual(installed);
    user.uninstall();
    expect(user.snapshot()).toEqual(before);
  });

  test("its hooks tell of a whole turn, each with its session", () => {
    const events = recordedCalls(client).map(({ event }) => event);
    const ran = (text, output) => having({ kind: "tool", command: having({ text, output: holding(output) }) });
    for (const expected of [
      having({ kind: "session-start", source: "startup" }),
      having({ kind: "prompt", text: holding("integer cents") }),
      having({ kind: "before-tool", command: "npm test", writes: [] }),
      having({ kind: "before-tool", writes: [holding("src/cart.js")], change: expect.any(String) }),
      having({ kind: "tool", edited: [holding("src/cart.js")] }),
      ran("npm test", "Missing script"),
      ran("npm run test:unit", "1 passed"),
      having({ kind: "tool", outside: expect.any(String) }),
      having({ kind: "turn-end" }),
    ])
      expect(events).toContainEqual(expected);
    for (const { session } of events) expect(session).toMatch(/^\S+$/);
  });

  test("a payload that it cannot read is refused, so that a change of format is noticed", () => {
    expect(() => CLIENT_HOOKS[client].parse({}, {})).toThrow(KedgeError);
  });

  test("its hooks say nothing until init, then give the rules and keep a typed one", () => {
    const box = createSandbox({ files: SHOP_FILES, init: false });
    expect(send(box, client, "session-start")).toBe("");
    expect(box.json(["init", "--host", client]).clients).toMatchObject([{ name: client }]);
    box.json(["remember", "--kind", "preference", "Never push to main."]);
    expect(send(box, client, "session-start")).toContain("Never push to main.");
    send(box, client, "prompt");
    expect(box.json(["list"]).memories).toContainEqual(having({ agent: client, body: holding("integer cents") }));
  });

  test("a guard stops its command and its edit once, and nothing is printed for a call that may run", () => {
    const box = createSandbox({ files: SHOP_FILES });
    const run = () => send(box, client, "before-tool", ({ command }) => command === "npm test");
    const edit = () => send(box, client, "before-tool", ({ writes }) => writes[0]?.endsWith("src/cart.js"));
    expect([run(), edit()]).toEqual(["", ""]);
    box.json(["remember", "Never run the whole suite.", "--guard-command", "npm test"]);
    box.json(["remember", "Never touch the cart.", "--guard-path", "src/cart.js"]);
    expect([run(), edit()]).toEqual([holding("Never run the whole suite."), holding("Never touch the cart.")]);
    expect([run(), edit()]).toEqual(["", ""]);
  });

  test("a rule for a file is given once, before its edit or else after it", () => {
    const box = createSandbox({ files: SHOP_FILES });
    box.json(["remember", "Keep each function pure.", "--paths", "src/**"]);
    const isEdit = ({ writes, edited = writes }) => edited?.[0]?.endsWith("src/cart.js");
    const said = ["before-tool", "tool"].map((kind) => send(box, client, kind, isEdit));
    expect(said.filter((text) => text.includes("Keep each function pure."))).toHaveLength(1);
  });

  test("its session log is read to the end, and a cursor gives nothing twice", () => {
    const [{ session, path }, ...others] = reader.inFile(shopLog(client));
    const { events, cursor, unknown, failed } = readAll(client, path, { session });
    expect({ others, unknown, failed }).toEqual({ others: [], unknown: 0, failed: 0 });
    for (const expected of [
      having({ type: "prompt", text: holding("integer cents") }),
      having({ type: "edit", path: holding("src/cart.js") }),
      having({ type: "command", command: having({ text: "npm test" }) }),
      having({ type: "reply" }),
    ])
      expect(events).toContainEqual(expected);
    expect(cursor).not.toContain("integer cents");
    expect(readAll(client, path, { session, cursor }).events).toEqual([]);
  });

  test("an absent session log is empty, and a file of another kind is refused", () => {
    const folder = scratchDir();
    expect(readAll(client, join(folder, "absent")).events).toEqual([]);
    expect(reader.find([RECORDED_IN], { userHome: folder, env: {} })).toEqual([]);
    expect(() => reader.inFile(saved('{"name":"shop"}\n'))).toThrow(`holds no ${client} session`);
  });

  test("its session log is imported once", () => {
    const box = createSandbox({ files: SHOP_FILES });
    const args = ["import", "--from", client, shopLog(client, box.repo)];
    const { imported } = box.json(args, { env: { KEDGE_ATTENDED: "1" } });
    const { memories } = box.json(["list", "--all"]);
    expect(memories).toContainEqual(having({ agent: client, kind: "preference", body: holding("integer cents") }));
    expect(memories).toContainEqual(having({ agent: client, kind: "episode" }));
    expect(box.json(args, { env: { KEDGE_ATTENDED: "1" } })).toMatchObject({ imported: 0, skipped: imported });
  });
});
