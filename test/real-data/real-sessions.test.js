// The figures of the session benchmark that need no judge, on one project of each client.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { fixturePath } from "../support/fixtures.js";
import { scratchDir } from "../support/sandbox.js";

const BENCHMARK = fileURLToPath(new URL("../../bench/sessions/run.js", import.meta.url));

test.each(["cipher-box", "hk"])("the real sessions of %s leave no junk rule, and a full briefing", (project) => {
  const out = scratchDir();
  const options = ["--data", fixturePath("real", "sessions"), "--project", project, "--out", out, "--fast", "--quiet"];
  execFileSync(process.execPath, [BENCHMARK, ...options], { stdio: "pipe" });
  const [{ counted }] = JSON.parse(readFileSync(join(out, "figures.json"), "utf8"));
  expect(counted).toMatchObject({
    "Active rules that are junk": "0.0 per 100 sessions (0)",
    "Prompts with a rule, asked to save": expect.stringMatching(/^100%/),
    "Last briefings with working commands": "100% (1 of 1)",
    "Last briefings with where work left off": "100% (1 of 1)",
    "Errors in Kedge's log": "0",
  });
});
