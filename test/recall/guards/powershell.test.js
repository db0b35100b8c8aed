import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { callsIn } from "../../../src/model/powershell/calls.ts";
import { effectsOf, guardMatcher } from "../../../src/recall/guards/match.ts";
import { Budget } from "../../../src/recall/guards/shell/budget.ts";
import { FILES, MENTIONS, PUSH, PUSHES, WRITES } from "./powershell-cases.js";

const r = String.raw;
const top = realpathSync(mkdtempSync(join(tmpdir(), "kedge-guards-")));
for (const [path, content] of Object.entries(FILES)) {
  mkdirSync(dirname(join(top, path)), { recursive: true });
  writeFileSync(join(top, path), content);
}
afterAll(() => rmSync(top, { recursive: true }));

const effects = (command, shell) => effectsOf({ command, shell, writes: [] }, top, top);
const meets = (words, command, shell) =>
  guardMatcher({ commands: [words], paths: [] })(effects(command, shell)) === words;
/** A folder counts as changed too, beside its files. */
const written = (command, shell) => effects(command, shell).writes.filter((path) => /\.|\*/.test(path));

describe("a guard on a command, in PowerShell", () => {
  test.each([
    ...PUSHES,
    "GIT.EXE push --force",
    r`& "C:\Program Files\Git\cmd\git.exe" push --force`,
    r`& "$env:ProgramFiles\Git\bin\bash.exe" -lc '${PUSH}'`,
    `cmd /c "cd /d src && ${PUSH} 2>&1"`,
    `cmd.exe /d /s /c if exist .git call ${PUSH}`,
    `cmd /c "if %errorlevel% equ 0 ${PUSH}"`,
    `cmd /c "for /d %d in (*) do ${PUSH}"`,
    `powershell -ep Bypass -nop "${PUSH}"`,
    `pwsh -enc ${Buffer.from(PUSH, "utf16le").toString("base64")}`,
    `wsl -d Ubuntu -- ${PUSH}`,
    // A client that is taken to run PowerShell may run Git Bash.
    `A=1 ${PUSH}`,
    "git push \\\n  --force",
    `for r in a b; do ${PUSH}; done`,
  ])("stops %j", (command) => expect(meets(PUSH, command, "powershell")).toBe(true));

  test.each([...MENTIONS, `cmd /c echo ${PUSH}`, `cat > notes.md <<'END'\n${PUSH}\nEND`])("lets %j run", (command) =>
    expect(meets(PUSH, command, "powershell")).toBe(false),
  );

  test.each([
    ["npm install", "npm.cmd install left-pad", true],
    ["prettier --write", "npx.cmd prettier --write .", true],
    ["python scripts/deploy.py", r`.\.venv\Scripts\python.exe .\scripts\deploy.py`, true],
    [r`.\scripts\deploy.ps1`, "pwsh -File scripts/deploy.ps1", true],
    ["rm -rf", "Remove-Item dist -Force -Recurse", true],
    ["rm -rf", "cmd /c rmdir /s /q dist", true],
    ["rm -rf", "cmd /c rd /S/Q dist", true],
    ["taskkill /F /IM", "taskkill /f /im node.exe", true],
    ["taskkill /F", "bash -c 'taskkill //F //PID 7'", true],
    ["rm -rf", "Remove-Item dist -Force", false],
    ["rm", "Remove-Item Env:DEBUG", false],
    ["Remove-Item -Recurse -Force", "del dist -fo -rec", true],
    ["Remove-Item -Recurse", "Remove-Item dist -Recurse:$false", false],
    ["Stop-Process", "Get-Process node | kill -Force", true],
    ["Stop-Process", "Stop-Process -Name node -WhatIf", false],
    ["curl", "irm https://example.com", true],
  ])("%j and %j: %s", (words, command, isMet) => expect(meets(words, command, "powershell")).toBe(isMet));

  test.each([
    `powershell.exe -NoProfile -Command "git status; ${PUSH}"`,
    `echo '${PUSH}' | pwsh -c -`,
    `cmd //c "${PUSH}"`,
  ])("stops %j in Bash", (command) => expect(meets(PUSH, command)).toBe(true));
});

describe("the files that PowerShell changes", () => {
  test.each([
    ...WRITES,
    [r`sc gen\api.ts x`, "gen/api.ts"],
    [r`rm gen\api.ts; cp src\app.ts gen\new.ts`, "gen/api.ts", "gen/new.ts"],
    [r`git checkout -- .\gen\api.ts`, "gen/api.ts"],
    [r`iwr https://example.com/a -OutFile gen\api.ts`, "gen/api.ts"],
    [r`Start-Process node -RedirectStandardOutput gen\out.txt`, "gen/out.txt"],
    [
      r`cmd /c "echo x> gen\api.ts & del /q gen\*.md 2>nul & ren src\app.ts a.ts"`,
      "gen/api.ts",
      "gen/notes.md",
      "src/app.ts",
      "src/a.ts",
    ],
    ["@'\n*** Begin Patch\n*** Update File: gen/api.ts\n*** End Patch\n'@ | apply_patch", "gen/api.ts"],
    [r`gci gen -File | ? { $_.Length -gt 9 } | Remove-Item`, "gen/*"],
    [r`gci gen -Recurse -File | ? { $_.Length -gt 9 } | Remove-Item`, "gen/*"],
    [r`gci -Recurse -Filter *.ts | ? { $_.FullName -notmatch 'gen' } | % { Set-Content $_.FullName x }`, "*.ts"],
    [r`gci gen -File | sort LastWriteTime | select -Skip 1 | Remove-Item`, "gen/*"],
    [r`gci -Recurse -Filter user.ts | select -First 1 | Remove-Item`, "gen/deep/user.ts"],
    [r`'from pathlib import Path; Path(r"gen\api.ts").write_text("x")' | py -`, "gen/api.ts"],
    [r`node -e "require('fs').writeFileSync('gen\\api.ts', 'x')"`, "gen/api.ts"],
    [r`Set-Content "$env:TEMP\api.ts" x; Set-Content "gen\$name" x`, "gen/*"],
  ])("%j", (command, ...files) => expect(written(command, "powershell").sort()).toEqual(files.sort()));

  test("from Bash", () => {
    expect(written(r`pwsh -wd gen -c 'Remove-Item deep\user.ts'`)).toEqual(["gen/deep/user.ts"]);
  });
});

describe("bounds", () => {
  test.each([
    ["a value that doubles", `$a = 'x'; ${'$a = "$a$a"; '.repeat(40)} git $a`],
    ["a list that doubles", `$a = 'x'; ${"$a = $a, $a; ".repeat(40)} git $a`],
    ["a block that calls itself", "$a = { & $a }; & $a"],
    ["a text that runs itself", "$a = 'iex $a'; iex $a"],
  ])("%s is too large", (_, command) => {
    expect(() => effects(command, "powershell")).toThrow(expect.objectContaining({ code: "TOO_LARGE" }));
  });

  test("reading a long text has the time limit that Bash has", () => {
    const parsing = vi.spyOn(Budget.prototype, "parsing");
    effects("iex 'git status'", "powershell");
    expect(parsing.mock.calls.map(([text]) => text)).toEqual(["iex 'git status'", "git status"]);
    parsing.mockRestore();
  });

  test("a long here-string hides nothing after it", () => {
    const text = 'a line\'s "text"\n'.repeat(50_000);
    expect(meets(PUSH, `@'\n${text}'@ > a.txt; @"\n${text}"@ > b.txt; ${PUSH}`, "powershell")).toBe(true);
  });

  test("any mix of its marks is read, or refused as too large", () => {
    const marks = [
      ..."(){}[]@$'\"`,;|&<>=#.:+-\n \\*",
      "if ",
      "foreach ",
      "function ",
      " in ",
      "ri ",
      "gci ",
      "$_",
      "a",
      "cmd /c ",
    ];
    const texts = fc.array(fc.constantFrom(...marks), { maxLength: 20 }).map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, (text) => {
        expect(callsIn(text, "powershell")).toBeInstanceOf(Array);
        try {
          effects(text, "powershell");
        } catch (error) {
          expect(error.code).toBe("TOO_LARGE");
        }
      }),
      { numRuns: 2000 },
    );
  });
});
