// What the real clients say of who wrote a prompt, as the adapters translate it inside their hooks.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { pluginText } from "../../src/clients/opencode/plugin.ts";
import { runClient } from "../rig/rig.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { readAll, readerOf, told } from "../support/transcripts.js";

const TOAST_LOG = `import { appendFileSync } from "node:fs";
export const Log = async () => ({
  event: async ({ event }) => event.type === "tui.toast.show" && appendFileSync(process.env.HOME + "/toasts", event.properties.message),
});`;

/** A sandbox whose clients run `rig/echo-hook.js` in Kedge's place. */
function createEchoing() {
  const box = createSandbox({ init: false });
  const outfile = join(box.root, "echo.mjs");
  const entry = fileURLToPath(new URL("../rig/echo-hook.js", import.meta.url));
  buildSync({ entryPoints: [entry], outfile, bundle: true, platform: "node", format: "esm" });
  const words = (client) => [process.execPath, outfile, "hook", client];
  const settings = (client, ...events) => {
    const hooks = [{ type: "command", command: `${words(client).join(" ")}; exit 0` }];
    return JSON.stringify({ hooks: Object.fromEntries(events.map((event) => [event, [{ hooks }]])) });
  };
  writeFiles(box.home, {
    ".claude/settings.json": settings("claude", "UserPromptSubmit", "PostToolUse"),
    ".codex/hooks.json": settings("codex", "UserPromptSubmit", "PostToolUse"),
    ".gemini/settings.json": settings("gemini", "BeforeAgent", "AfterTool"),
    ".config/opencode/plugins/kedge.js": pluginText(words("opencode")),
    ".config/opencode/plugins/log.js": TOAST_LOG,
    ".config/opencode/commands/task.md": "Never modify any files. $ARGUMENTS",
  });
  const read = (name) => readFileSync(join(box.home, name), "utf8");
  const heard = () =>
    read("heard.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { ...box, read, prompt: () => heard().find(({ kind }) => kind === "prompt") };
}

test.each(["claude", "codex", "gemini", "opencode"])(
  "%s says that a script is unattended, and takes a warning beside context",
  (client) => {
    const box = createEchoing();
    const request = runClient(client, box, [{ prompt: "Hello.", steps: [{ shell: "true" }] }]).at(-1);
    expect(box.prompt()).toMatchObject({ text: "Hello.", isUnattended: true, override: "1" });
    expect(request).toMatch(/Context for prompt.*Context for tool/s);
    expect(request).not.toContain("Warning for");
    if (client === "opencode") expect(box.read("toasts")).toMatch(/Warning for prompt.*Warning for tool/);
  },
);

test.each([
  { command: "task", prompt: "add up", typed: "/task add up" },
  { command: "init", prompt: "briefly", typed: "/init briefly" },
])("the template of OpenCode's $command is marked in the hook and in the transcript", ({ command, prompt, typed }) => {
  const box = createEchoing();
  runClient("opencode", box, [{ prompt }], { args: ["--command", command], attended: false });
  expect(box.prompt()).toMatchObject({ text: typed, source: "template", override: "" });
  const [{ path, session }] = readerOf("opencode").find([box.repo], { userHome: box.home, env: {} });
  const { events, facts } = readAll("opencode", path, { session });
  expect([told(events), facts.isUnattended]).toEqual([[`template: ${typed}`, "reply: Done."], true]);
});

test.each([
  { client: "claude", flag: "--no-session-persistence" },
  { client: "codex", flag: "--ephemeral" },
])("three runs of $client $flag are no problem", ({ client, flag }) => {
  const box = createSandbox({ init: false });
  box.json(["init", "--host", client]);
  for (let run = 0; run < 3; run++) runClient(client, box, [{ prompt: "Hello." }], { args: [flag], attended: false });
  expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [] });
});
