import { expect, test } from "vitest";
import { followCommand } from "../../src/capture/commands/follow.ts";
import { shellOf } from "../../src/clients/codex/log-calls.ts";

const r = String.raw;
const TOP = r`C:\shop`;
const ok = (text, output = "") => ({ text, output, failed: false, shell: "powershell" });
const bad = (text, output) => ({ ...ok(text, output), failed: true });
const unknown = (name) =>
  `${name} : The term '${name}' is not recognized as the name of a cmdlet, function, script file, or operable program.\nAt line:1 char:1\n    + CategoryInfo          : ObjectNotFound: (${name}:String) [], CommandNotFoundException`;
const DISABLED = r`npm : File C:\Program Files\nodejs\npm.ps1 cannot be loaded because running scripts is disabled on this system.`;

function learnt(commands) {
  const progress = { failures: [], isExposed: false };
  const all = commands.map((command) => followCommand(progress, command, { top: TOP, cwd: TOP }, (text) => text));
  return {
    remedies: all.flatMap(({ fixes }) => fixes.map(({ body }) => body.split("\n")[1])),
    runs: all.flatMap(({ runs }) => runs.map(({ command, folder, result }) => [command, folder, result])),
  };
}

test.each([
  ["npm test", DISABLED, "npm.cmd test", "npm.cmd test"],
  [
    "pytest -q",
    unknown("pytest"),
    r`.\.venv\Scripts\python.exe -m pytest -q`,
    "./.venv/Scripts/python.exe -m pytest -q",
  ],
  ["gradle test", unknown("gradle"), r`& .\gradlew.bat test 2>&1 | Select-Object -Last 9`, "./gradlew.bat test"],
])("another way to call it is a fix: %s", (wrong, error, right, shown) => {
  const { remedies } = learnt([bad(wrong, error), ok("Get-Command it | Format-List"), ok(right)]);
  expect(remedies).toEqual([`\`${shown}\` worked instead.`]);
});

test.each([
  ["pytest", unknown("pytest"), r`.\.venv\Scripts\Activate.ps1`, "./.venv/Scripts/Activate.ps1"],
  ["npm start", "Error: ENOENT: no such file or directory, open '.env'", "Copy-Item .env.example .env"],
  ["npm run seed", "Error: SHOP_DB is not set", "$env:SHOP_DB = 'dev'", "$env:SHOP_DB='dev'"],
])("a step that deals with the cause is a fix: %s: %s", (command, error, step, shown = step) => {
  const { remedies } = learnt([bad(command, error), ok(`${step}; ${command}`)]);
  expect(remedies).toEqual([`It worked after \`${shown}\`.`]);
});

test.each([
  ["npm test", DISABLED, "Set-ExecutionPolicy Bypass -Scope Process; npm test"],
  ["git commit", "husky: lint is not installed", "$env:HUSKY = 0; git commit"],
  ["git commit", "error: hook exists and failed", r`Remove-Item .git\hooks\hook; git commit`],
])("getting past a safeguard is no fix: %s: %s", (command, error, after) => {
  expect(learnt([bad(command, error), ok(after)]).remedies).toEqual([]);
});

test.each([
  [r`Set-Location -Path C:\shop\apps\web; npm test 2>&1 | Select-Object -Last 20`, ["npm test", "apps/web", "worked"]],
  ["npm run lint; if ($?) { npm test }", ["npm run lint", "", "worked"], ["npm test", "", "worked"]],
  ["npm test; if ($LASTEXITCODE -ne 0) { exit 1 }", ["npm test", "", "worked"]],
  [
    "Push-Location web; npm test; Pop-Location; cargo test",
    ["npm test", "web", "worked"],
    ["cargo test", "", "worked"],
  ],
  ["$env:CI = 'true'; npm test", ["$env:CI='true'; npm test", "", "worked"]],
  [r`.\.venv\Scripts\pytest.exe -q`, ["./.venv/Scripts/pytest.exe -q", "", "worked"]],
  [r`.\scripts\build.ps1`, ["./scripts/build.ps1", "", "worked"]],
  ["$env:API_TOKEN = 'abc'; npm test"],
  ["npm test | Select-String FAIL"],
  ["npm test | Out-Null"],
  [r`cd D:\other; npm test`],
  ["if (Test-Path web) { npm test }"],
  ["$check = { npm test }"],
  ["Start-Job { npm test }"],
  ["Get-ChildItem -Directory | ForEach-Object { npm test }"],
  ["Set-Location -ErrorAction Stop web; npm test", ["npm test", "web", "worked"]],
  ["$dir = 'web'; cd $dir; npm test", ["npm test", "web", "worked"]],
  ["$dir = 'web' -replace 'web', 'api'; cd $dir; npm test"],
  ["$dir = 'apps/'; $dir += 'web'; cd $dir; npm test"],
  ["Test-Path build; Write-Host 'npm test'"],
])("working commands in %j", (text, ...runs) => expect(learnt([ok(text)]).runs).toEqual(runs));

test("a list that doubles does not hold capture up", () => {
  const text = `$a = 'x'; ${"$a = $a, $a; ".repeat(40)} npm test`;
  expect(learnt([ok(text)]).runs).toEqual([["npm test", "", "worked"]]);
});

test.each([
  [[r`C:\WINDOWS\System32\WindowsPowerShell\v1.0\powershell.exe`, "-Command", "ls"], "powershell"],
  [[r`C:\Program Files\Git\bin\bash.exe`, "-lc", "ls"], undefined],
])("Codex's record %j names its shell", (command, shell) => expect(shellOf(command)).toBe(shell));
