// Needs Linux, and the right to mount.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSandbox, readFiles, writeFiles } from "../support/sandbox.js";

function mount(from, to, options = "bind") {
  execFileSync("mount", ["-o", options, from, to]);
  onTestFinished(() => execFileSync("umount", [to]));
}

test.each([
  { folder: "can be written", options: "bind" },
  { folder: "is read-only", options: "bind,ro" },
])("a settings file that is mounted by itself, in a folder that $folder, is written in place", ({ options }) => {
  const box = createSandbox();
  const own = '{\n  "model": "small"\n}\n';
  writeFiles(box.root, { "host.json": own });
  writeFiles(box.home, { ".claude/settings.json": "" });
  const [onHost, folder] = [join(box.root, "host.json"), join(box.home, ".claude")];
  mount(folder, folder, options);
  mount(onHost, join(folder, "settings.json"));

  expect(box.run(["init", "--host", "claude"]).status).toBe(0);
  expect(JSON.parse(readFileSync(onHost, "utf8"))).toMatchObject({ model: "small", hooks: { Stop: [{}] } });
  expect(box.json(["status"])).toMatchObject({ problems: [], clients: { 0: { hooks_ran: true } } });
  expect(box.run(["uninstall"]).status).toBe(0);
  expect(readFileSync(onHost, "utf8")).toBe(own);
  expect(readdirSync(folder)).toEqual(["settings.json"]);
});

test("settings that link into a read-only store get entries to paste, which work, and other clients are connected", () => {
  const box = createSandbox();
  const [source, store] = ["source", "store"].map((name) => join(box.root, name));
  const files = { "settings.json": ".claude", "config.toml": ".codex" };
  writeFiles(source, { "settings.json": "{}\n", "config.toml": "" });
  mkdirSync(store);
  mount(source, store, "bind,ro");
  for (const [name, folder] of Object.entries(files)) {
    mkdirSync(join(box.home, folder));
    symlinkSync(join(store, name), join(box.home, folder, name));
  }
  const init = ["init", "--host", "claude,codex,gemini"];

  const { status, stdout } = box.run(init);
  expect(status).toBe(0);
  expect(stdout).toContain("gemini: added Kedge");
  const pasted = box.json(init).clients.flatMap(({ paste = [] }) => paste);
  expect(pasted.map(({ file }) => file)).toEqual(Object.entries(files).map(([name, at]) => join(box.home, at, name)));
  for (const { text } of pasted) expect(stdout).toContain(text.trim());
  expect(stdout).not.toMatch(/[0-9a-f]{32}/);
  expect(box.run(["status"]).status).toBe(1);

  writeFiles(source, { "settings.json": pasted[0].text, "config.toml": pasted[1].text });
  expect(box.run(init).stdout).toContain("claude: already connected");
  const ran = box.json(["status"]).clients.filter(({ hooks_ran, problems }) => hooks_ran && problems.length === 0);
  expect(ran.map(({ name }) => name)).toEqual(["claude", "codex", "gemini"]);

  const before = readFiles(source);
  expect(box.run(["uninstall"]).stdout).toMatch(/settings.json is read-only. Take Kedge's entries out/);
  expect(readFiles(source)).toEqual(before);
  expect(readdirSync(box.home)).not.toContain(".gemini");
});

test("the host's settings, mounted read-only, serve a container as they are", () => {
  const box = createSandbox();
  box.json(["init", "--host", "claude"]);
  const HOME = join(box.root, "container");
  writeFiles(HOME, { ".claude.json": "", ".claude/settings.json": "" });
  for (const name of [".claude.json", ".claude"]) mount(join(box.home, name), join(HOME, name), "bind,ro");
  expect(box.json(["init"], { env: { HOME } }).clients).toEqual([{ name: "claude", files: [], notes: [] }]);
  expect(box.run(["status"], { env: { HOME } }).stdout).toMatch(/^hooks +on$/m);
});
