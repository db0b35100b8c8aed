import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

const WORDS = ["src/a.js", "C:\\shop\\a.js", "C:\\Users\\Ada O'Neil\\shop"];

test.each([
  ["win32", ["src/a.js", "C:\\shop\\a.js", `"C:\\Users\\Ada O'Neil\\shop"`]],
  ["linux", ["src/a.js", "'C:\\shop\\a.js'", "'C:\\Users\\Ada O'\\''Neil\\shop'"]],
])("a path in a remedy is quoted for the shells of %s", (system, expected) => {
  const script = `Object.defineProperty(process, "platform", { value: "${system}" });
    const { typedWord } = await import("${new URL("../../dist/platform/os/typed-word.js", import.meta.url)}");
    console.log(JSON.stringify(${JSON.stringify(WORDS)}.map(typedWord)));`;
  expect(JSON.parse(execFileSync(process.execPath, ["--input-type=module"], { input: script }))).toEqual(expected);
});
