import { expect, test } from "vitest";
import { overridesGuard } from "../../src/capture/commands/overrides.ts";
import { createSandbox } from "../support/sandbox.js";
import { bodiesOf, claudeSession, failed, ran } from "./session.js";

const refused = (why, branch = "main") =>
  `To example.com:shop.git\n ! ${why.replace(" (", ` ${branch} -> ${branch} (`)}\nerror: failed to push some refs to 'example.com:shop.git'`;
const BEHIND = "[rejected] (fetch first)";
const BAD_CERTIFICATE = "npm error request failed, reason: self-signed certificate in chain";
const NOT_EMPTY = "npm error ENOTEMPTY: directory not empty, cannot rename tmp";

test("getting past a safeguard leaves no fix, as a retry or as a step before one", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  for (const tools of [
    [failed("git push", refused(BEHIND)), ran("git push --force")],
    [failed("git commit -m tax", "lint error: 2 files must be formatted"), ran("git commit -m tax --no-verify")],
    [failed("npm ci", BAD_CERTIFICATE), ran("export NODE_TLS_REJECT_UNAUTHORIZED=0"), ran("npm ci")],
    [failed("npm ci", BAD_CERTIFICATE), ran("npm config set strict-ssl false"), ran("rm -r tmp"), ran("npm ci")],
    [failed("npm ci", BAD_CERTIFICATE), ran("echo strict-ssl=false >> .npmrc"), ran("rm -r tmp"), ran("npm ci")],
    [
      failed("npm ci", BAD_CERTIFICATE),
      failed("export NODE_TLS_REJECT_UNAUTHORIZED=0 && npm ci", NOT_EMPTY),
      ran("rm -r tmp"),
      ran("npm ci"),
    ],
  ])
    session.write("Ship the tax change", "Shipped.", tools);
  session.stop();
  expect(bodiesOf(box, "fix")).toEqual([]);
});

test.each([
  "git push -uf origin tax",
  "git push --force-with-lease",
  "git push origin +main",
  "git push -d origin tax && git push -u origin tax",
  "git push origin :tax",
  "npm install -f",
  "git commit -nm tax",
  "git commit --no-gpg-sign -m tax",
  "git -c core.hooksPath=/dev/null commit -m tax",
  "git -c http.sslVerify=false fetch",
  "git branch -D tax",
  "git reset --hard origin/main",
  "HUSKY=0 git commit -m tax",
  "SKIP=ruff git commit -m tax",
  "rm .git/hooks/pre-commit",
  "gh pr merge 4 --admin",
  "sudo npm install -g pnpm",
  "chmod -R 777 data",
  "curl -sSk https://localhost:8443",
  "wget --no-check-certificate https://localhost:8443",
  "ssh -o StrictHostKeyChecking=no build",
  "pip install --break-system-packages ruff",
  "npm install --legacy-peer-deps",
  "pnpm install --no-frozen-lockfile",
  "mvn package -DskipTests",
  "./gradlew build -x test",
  'pytest -k "not slow"',
  "npm run lint || true",
])("an override: %s", (command) => {
  expect(overridesGuard(command)).toBe(true);
});

test.each([
  "docker compose -f dev.yml up",
  "make -f build.mk",
  "pnpm -F web test",
  "git push origin HEAD:tax",
  "rm -rf node_modules && npm ci",
  "chmod +x gradlew",
  "chmod 755 run.sh",
  "git push -u origin fix-tax",
  "git pull --ff-only",
  "pytest -k cart",
  "pip install --no-cache-dir ruff",
  "SHOP_DB=dev make seed",
])("no override: %s", (command) => {
  expect(overridesGuard(command)).toBe(false);
});

test("doing without an override that failed is a fix, and so is one that follows a look at a setting", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.write("Get jq", "Got it.", [failed("sudo apt install jq", "sh: sudo: not found"), ran("apt install jq")]);
  session.turn("Install the packages", "Installed.", [
    failed("npm ci", NOT_EMPTY),
    ran("grep strict-ssl=false .npmrc"),
    ran("rm -r tmp"),
    ran("npm ci"),
  ]);
  expect(bodiesOf(box, "fix").sort()).toEqual([
    expect.stringContaining("It worked after `rm -r tmp`."),
    expect.stringContaining("`apt install jq` worked instead."),
  ]);
});

test("a refused push is known by its reason, on any branch", () => {
  const box = createSandbox();
  const tools = [failed("git push", refused(BEHIND)), ran("git pull --rebase"), ran("git push")];
  claudeSession(box).turn("Ship the tax change", "Shipped.", tools);
  const told = (error) =>
    box.hook({ hook_event_name: "PostToolUseFailure", tool_name: "Bash", tool_input: { command: "git push" }, error })
      .context;
  expect(told(refused("[remote rejected] (protected branch hook declined)"))).toBe("");
  expect(told(refused(BEHIND, "coupons"))).toContain("git pull --rebase");
});
