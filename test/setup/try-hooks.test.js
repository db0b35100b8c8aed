import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_NAMES } from "../../src/clients/names.ts";
import { createSandbox, KEDGE_BIN, readFiles, writeFiles } from "../support/sandbox.js";

function connected(hosts) {
  const box = createSandbox();
  box.json(["init", "--host", hosts]);
  const replaceIn = (file, old, now) => {
    const text = readFileSync(join(box.home, file), "utf8");
    expect(text).toMatch(old);
    writeFiles(box.home, { [file]: text.replace(old, now) });
  };
  return { ...box, replaceIn };
}

test("status says that hooks are on once it has started each client's, which records nothing", () => {
  const box = connected(CLIENT_NAMES.join());
  const { clients, capture, problems } = box.json(["status"]);
  expect(clients).toMatchObject(CLIENT_NAMES.map((name) => ({ name, hooks_ran: true })));
  expect({ capture, problems }).toEqual({ capture: [], problems: [] });
  expect(box.run(["status"]).stdout).toMatch(/^hooks +wait for you in codex$/m);
  expect(Object.keys(readFiles(box.kedgeHome)).filter((name) => /\boff\b/.test(name))).toEqual([]);
});

test("with no client, status does not say that hooks are on", () => {
  expect(connected("none").run(["status"]).stdout).toMatch(/^hooks +none installed$/m);
});

test.each([
  {
    fault: "one line does not parse",
    says: /hook command does not start \(.*(syntax error|unexpected)/i,
    spoil: ({ replaceIn }) => replaceIn(".claude/settings.json", /\|\| true/, "|| (true"),
  },
  {
    fault: "Node fails",
    says: /hook command does not start \(.*--no-such-option/,
    spoil: ({ replaceIn }) =>
      replaceIn(".kedge/kedge.sh", /^kedge_start \//m, "export NODE_OPTIONS=--no-such-option\n$&"),
  },
  {
    fault: "the server's key is another",
    says: /MCP server, which takes its hooks, gave no answer/,
    spoil: ({ replaceIn }) => replaceIn(".claude/settings.json", /"key": "\w+"/, '"key": "other"'),
  },
  {
    fault: "the server that takes the hooks has no entry",
    says: /lacks the MCP server/,
    spoil: ({ home }) => writeFiles(home, { ".claude.json": "{}" }),
  },
  {
    fault: "the hooks serve another home",
    says: /serve another home of Kedge's, .*other/,
    spoil: ({ json, root }) => json(["--home", join(root, "other"), "init", "--host", "claude"], { cwd: root }),
  },
  {
    fault: "the start script is gone",
    says: /starts ~\/.kedge\/kedge.sh, which is gone/,
    spoil: ({ kedgeHome }) => rmSync(join(kedgeHome, "kedge.sh")),
  },
])("status and doctor fail when $fault, and init mends it", ({ spoil, says }) => {
  const box = connected("claude");
  spoil(box);
  const { status, stdout } = box.run(["status"]);
  expect([status, box.json(["status"]).clients[0].hooks_ran]).toEqual([1, false]);
  expect(stdout).toMatch(/^hooks +faulty in claude$/m);
  expect(stdout).toMatch(says);
  expect(box.run(["doctor"]).stdout).toMatch(says);
  box.json(["init", "--host", "claude"]);
  expect(box.run(["status"]).stdout).toMatch(/^hooks +on$/m);
});

test("hooks that reach another version of Kedge are a problem", () => {
  const box = connected("gemini");
  const other = join(box.root, "other");
  for (const name of ["kedge.cjs", "hook.cjs"]) cpSync(join(dirname(KEDGE_BIN), name), join(other, "dist", name));
  symlinkSync(join(KEDGE_BIN, "../../node_modules"), join(other, "node_modules"));
  box.replaceIn(".kedge/kedge.sh", KEDGE_BIN, `${other}/dist/kedge.cjs`);
  const manifest = JSON.parse(readFileSync(join(KEDGE_BIN, "../../package.json"), "utf8"));
  writeFiles(other, { "package.json": JSON.stringify(manifest) });
  expect(box.json(["status"]).problems).toEqual([]);
  writeFiles(other, { "package.json": JSON.stringify({ ...manifest, version: "0.0.1" }) });
  expect(box.run(["status"]).stdout).toContain(`another Kedge: 0.0.1, at ${other}`);
});
