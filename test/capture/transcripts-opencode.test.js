import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MAX_RECORD_BYTES } from "../../src/clients/shared/session-log/collector.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { scratchDir } from "../support/sandbox.js";
import { readAll, readerOf, sample, saved, told } from "../support/transcripts.js";

/** A database with the columns that Kedge reads, held open as OpenCode holds it. */
function openCode(file = ".local/share/opencode/opencode.db") {
  const userHome = scratchDir();
  const path = join(userHome, file);
  const database = Database.open(path, 0);
  onTestFinished(() => database.close());
  database.useWal();
  database.exec(`
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, version, time_created);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);`);
  const addSession = ({ id, parentID = null, directory, time }) =>
    database.run("INSERT INTO session VALUES (?, ?, ?, '1', ?)", id, parentID, directory, time.created);
  const put = (session, { id, ...info }, parts) => {
    database.run("REPLACE INTO message VALUES (?, ?, ?, ?)", id, session, info.time.created, JSON.stringify(info));
    for (const [index, part] of parts.entries()) {
      database.run("REPLACE INTO part VALUES (?, ?, ?)", `${id}-${index}`, id, JSON.stringify(part));
    }
  };
  const say = (created, role, parts, completed = created) =>
    put("session", { id: `m${created}`, role, time: { created, completed } }, parts);
  return { userHome, path, database, addSession, put, say };
}

const text = (text) => ({ type: "text", text });

test.each(["shop.json", "extras.json"])("the database, read as it grows, tells what the export %s does", (name) => {
  const { path, addSession, put } = openCode();
  const { info: session, messages } = JSON.parse(sample("opencode", name));
  addSession(session);
  const events = [];
  let cursor;
  const readOn = () => {
    const read = readAll("opencode", path, { session: session.id, cursor });
    events.push(...read.events);
    cursor = read.cursor;
  };
  for (const { info, parts } of messages) {
    const begun = { id: info.id, role: info.role, time: { created: info.time.created } };
    put(session.id, begun, info.role === "user" ? [] : [text("Half a rep")]);
    readOn();
    put(session.id, info, parts);
    readOn();
  }
  const before = [path, `${path}-wal`].map((file) => readFileSync(file, "hex"));
  readOn();
  expect([path, `${path}-wal`].map((file) => readFileSync(file, "hex"))).toEqual(before);

  const exported = saved(sample("opencode", name));
  const whole = readAll("opencode", exported);
  expect(events).toEqual(whole.events);
  expect(readAll("opencode", exported, { cursor: whole.cursor }).events).toEqual([]);
});

test("an answer that was cut off does not hold up the turns after it", () => {
  const { path, say } = openCode();
  say(1, "assistant", [], null);
  say(2, "user", [text('"say \\"hi\\" again"')]);
  expect(readAll("opencode", path).events).toEqual([]);
  say(3, "assistant", [text("Hi")]);
  expect(told(readAll("opencode", path).events)).toEqual(['prompt: say "hi" again', "reply: Hi"]);
});

test("huge parts are passed over in steps, but still start a turn or count as outside text", () => {
  const { path, say } = openCode();
  const huge = "x".repeat(MAX_RECORD_BYTES);
  for (const created of [1, 2, 3, 4]) say(created, "assistant", [text(huge)]);
  say(5, "user", [text(huge)]);
  say(6, "assistant", [{ type: "tool", tool: "webfetch", state: { status: "completed", output: huge } }]);
  const { events, failed, steps } = readAll("opencode", path);
  expect([told(events), failed, steps]).toEqual([["prompt: ", "outside: webfetch"], 6, 2]);
});

const FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: Use pnpm.";
const failing = (tool) => ({ type: "tool", tool, state: { status: "error", error: FEEDBACK } });

test.each([
  [
    "a template",
    "user",
    [{ ...text("Never edit."), metadata: { kedge: { command: "/task a" } } }],
    ["template: /task a"],
  ],
  ["a command for a subagent", "user", [{ type: "subtask", command: "review" }], ["template: /review"]],
  ["a screenshot", "user", [{ type: "file", url: "A".repeat(2 * MAX_RECORD_BYTES) }, text("Why?")], ["prompt: Why?"]],
  ["a refusal's feedback", "assistant", [failing("bash")], ["mid-turn: Use pnpm."]],
  ["an MCP error that imitates it", "assistant", [failing("wiki_page")], ["outside: wiki_page"]],
])("%s", (_, role, parts, expected) => {
  const { path, say } = openCode();
  say(1, role, parts);
  expect(told(readAll("opencode", path).events)).toEqual(expected);
});

test.each(["message SET data = '{' WHERE id = 'm1'", "part SET data = '{' WHERE message_id = 'm1'"])(
  "a broken prompt still starts its turn: UPDATE %s",
  (damage) => {
    const { path, database, say } = openCode();
    say(1, "user", [text("Why?")]);
    say(2, "assistant", [{ type: "step-start" }, text("Because.")]);
    database.exec(`UPDATE ${damage}`);
    const { events, failed } = readAll("opencode", path);
    expect([told(events), failed]).toEqual([["prompt: ", "reply: Because."], 1]);
  },
);

test("tables of another form are counted as unknown, and refused by backfill", () => {
  const { path, database } = openCode();
  database.exec("ALTER TABLE session RENAME TO thread");
  expect(readAll("opencode", path)).toMatchObject({ events: [], unknown: 1 });
  expect(() => readerOf("opencode").inFile(path)).toThrow("not an OpenCode database of a form that Kedge knows");
});

test.each([
  { file: undefined, env: () => ({}) },
  { file: "data/opencode/work.db", env: (home) => ({ XDG_DATA_HOME: join(home, "data"), OPENCODE_DB: "work.db" }) },
])("finds this project's sessions and no others, oldest first ($file)", ({ file, env }) => {
  const { userHome, path, addSession } = openCode(file);
  addSession({ id: "below", directory: "/shop/web", time: { created: 2 } });
  addSession({ id: "first", directory: "/shop", time: { created: 1 } });
  addSession({ id: "neighbour", directory: "/shop-admin", time: { created: 3 } });
  addSession({ id: "subagent", directory: "/shop", parentID: "first", time: { created: 4 } });
  const expected = ["first", "below"].map((session) => ({ session, path }));
  expect(readerOf("opencode").find(["/shop"], { userHome, env: env(userHome) })).toEqual(expected);
  expect(readerOf("opencode").inFile(path, ["/shop"])).toEqual(expected);
});
