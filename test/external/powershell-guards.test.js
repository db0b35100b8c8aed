// What guards expect of PowerShell, against the real shell and Claude Code's tool for it.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { findOnPath } from "../../src/platform/os/programs.ts";
import { FILES, MENTIONS, PUSHES, WRITES } from "../recall/guards/powershell-cases.js";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox, KEDGE_BIN } from "../support/sandbox.js";

const PWSH = findOnPath("pwsh", process.env);
if (!PWSH) throw new Error("These tests need PowerShell 7: put pwsh on PATH.");

const SYSTEM_PATH = [dirname(PWSH), dirname(process.execPath), "/usr/bin", "/bin"];
const OFFLINE = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };

/** One process runs every text, each in a runspace and a folder of its own. */
const RUN_ALL = `foreach ($case in Get-Content -Raw cases.json | ConvertFrom-Json) {
  [Environment]::CurrentDirectory = $case.folder
  $env:GIT_CALLS = "$($case.folder).calls"
  $shell = [powershell]::Create().AddCommand('Set-Location').AddArgument($case.folder).AddStatement()
  $null = $shell.AddScript($case.text).Invoke()
  $shell.Dispose()
}`;

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}

test("PowerShell runs and writes what the cases say", () => {
  const { home } = createSandbox({ init: false });
  const cases = [...PUSHES, ...MENTIONS, ...WRITES.map(([text]) => text)].map((text, at) => {
    const folder = join(home, `case-${at}`);
    for (const [path, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    writeFileSync(`${folder}.calls`, "");
    return { text, folder };
  });
  writeFileSync(join(home, "cases.json"), JSON.stringify(cases));
  mkdirSync(join(home, "bin"));
  writeFileSync(join(home, "bin/git"), '#!/bin/sh\necho $* >> "$GIT_CALLS"\n', { mode: 0o755 });
  const env = { PATH: [join(home, "bin"), ...SYSTEM_PATH].join(delimiter), HOME: home, ...OFFLINE };
  execFileSync(PWSH, ["-NoProfile", "-NonInteractive", "-Command", RUN_ALL], { cwd: home, env });

  const pushed = cases.filter(({ folder }) => /^push (?:\w+ )?--force$/m.test(readFileSync(`${folder}.calls`, "utf8")));
  expect(pushed.map(({ text }) => text)).toEqual(PUSHES);
  const changed = cases.slice(-WRITES.length).map(({ text, folder }) => {
    const after = contentsOf(folder);
    return [
      text,
      ...Object.keys({ ...FILES, ...after })
        .filter((path) => after[path] !== FILES[path])
        .sort(),
    ];
  });
  expect(changed).toEqual(WRITES.map(([text, ...files]) => [text, ...files.sort()]));
});

test("Claude Code's PowerShell tool meets guards, gets memories, and teaches fixes", () => {
  const shop = createSandbox({ files: { ...SHOP_FILES, "gen/api.js": "old" }, init: false });
  shop.json(["init", "--host", "claude"]);
  const rules = ["Never write to gen by hand.", "Keep each function pure."];
  shop.json(["remember", rules[0], "--guard-path", "gen/**", "--guard-block"]);
  shop.json(["remember", rules[1], "--paths", "src/**"]);
  const commands = [
    String.raw`Set-Location gen; 'new' | Set-Content .\api.js; Set-Location ..`,
    String.raw`Get-Content -Raw .\src\cart.js`,
    "npm test 2>&1 | Select-Object -Last 20",
    "npm run test:unit 2>&1 | Select-Object -Last 20",
    `node '${KEDGE_BIN}' config capture.enabled false`,
  ];
  const steps = commands.map((command) => ({ call: { name: "PowerShell", input: { command } } }));
  const env = { CLAUDE_CODE_USE_POWERSHELL_TOOL: "1", PATH: SYSTEM_PATH.join(delimiter), ...OFFLINE };
  const args = ["--allowedTools", "PowerShell"];
  const all = runClient("claude", shop, [{ prompt: "Get on with it.", steps }], { env, args });
  const requests = all.filter((request) => request.includes('"tools":[{'));

  expect(requests[1]).toContain("Kedge stopped this call");
  expect(readFileSync(join(shop.repo, "gen/api.js"), "utf8")).toBe("old");
  expect([requests[1], requests[2]].map((request) => request.includes(rules[1]))).toEqual([false, true]);
  expect(JSON.stringify(shop.json(["list", "--kind", "fix"]))).toContain("`npm run test:unit` worked instead.");
  expect(requests.at(-1)).toContain("Only the owner can change Kedge's settings");
});
