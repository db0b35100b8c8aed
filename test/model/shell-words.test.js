import fc from "fast-check";
import { expect, test } from "vitest";
import { shellRun } from "../../src/clients/shared/hooks/tool-use.ts";
import { hookCommand, launchedByHook, powerShellCommand } from "../../src/clients/shared/settings/launch.ts";

test.each([
  ["cd src && cat a.js b.js | head -5", ["a.js", "b.js"]],
  [`cat "my file.js" 'it;s.js' one\\ more.js`, ["my file.js", "it;s.js", "one more.js"]],
  ["cat app/\\(shop\\)/page.tsx 2>&1", ["app/(shop)/page.tsx"]],
  ["cat src\\cart.js C:\\shop\\.env", ["src/cart.js", "C:/shop/.env"]],
  ["cat <a.js > b.js", ["a.js", "b.js"]],
  ["git commit -m 'Tidy; cat a.js'", []],
  ["tee notes.md <<EOF\ncat a.js\nEOF\ntail b.js", ["b.js"]],
])("%j is taken to read %j", (command, files) => {
  expect(shellRun(command, "", false).files).toEqual(files);
});

test.each([
  ["Get-Content -Raw .\\src\\a.js; gc 'my file.js', b.js | Select-String x", ["./src/a.js", "my file.js", "b.js"]],
  ["$p = 'app\\[id]\\page.tsx'; (Get-Content -LiteralPath $p).Count", ["app/[id]/page.tsx"]],
  ["foreach ($f in @('a.js', 'b.js')) { if (Test-Path $f) { type $f } }", ["a.js", "b.js"]],
  ["Write-Host 'gc a.js'; Test-Path b.js; @'\ncat c.js\n'@", []],
])("in PowerShell, %j is taken to read %j", (command, files) => {
  expect(shellRun(command, "", false, undefined, "powershell").files).toEqual(files);
});

const OTHER = { program: "/usr/bin/node", script: "/opt/kedge.cjs", args: [] };

test.each([hookCommand, powerShellCommand])("Kedge knows its own hook again, whatever its paths hold: %o", (line) => {
  const piece = fc.constantFrom(..."a ’'\"\\\n#;&|()$<>=", "<<a", "$(a)");
  const path = fc.array(piece).map((pieces) => `/${pieces.join("")}`);
  fc.assert(
    fc.property(path, path, (node, folder) => {
      const script = `${folder}/kedge.cjs`;
      expect(launchedByHook(line({ program: node, script, args: [] }, "claude"), OTHER)).toEqual([node, script]);
    }),
  );
});

test.each(['node "$HOME/bin/kedge.cjs" hook claude', "echo 'node kedge hook claude'"])("%s is not Kedge's", (line) => {
  expect(launchedByHook(line, OTHER)).toBeUndefined();
});
