import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readFiles, scratchDir, waitForRefreshes } from "../support/sandbox.js";

const nearby = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * Runs one new session of a real client in a sandbox's home and repo, and throws unless it used every step.
 * Returns the body of each model request, in order, as JSON text.
 * `args` go to the client. Unless `attended` is false, KEDGE_ATTENDED=1 makes Kedge take the run for a person's.
 * `through` is a program that is started in the client's place, and finds the client in RIG_CLIENT.
 */
export function runClient(
  client,
  { home, repo },
  turns,
  { env = {}, trust = true, attended = true, args = [], through } = {},
) {
  const own = nearby(`../clients/node_modules/.bin/${client}`);
  const bin = through ?? own;
  if (!existsSync(own)) throw new Error(`The ${client} client is missing. Run: npm install --prefix test/clients`);
  const out = scratchDir();
  const script = join(out, "script.json");
  writeFileSync(script, JSON.stringify({ turns }));

  const flags = Object.entries({ bin, repo, home, script, out }).map(([name, value]) => `--${name}=${value}`);
  if (trust) flags.push("--trust");
  if (!attended) flags.push("--unattended");
  const variables = Object.entries({ ...env, ...(through && { RIG_CLIENT: own }) }).map(
    ([name, value]) => `--env=${name}=${value}`,
  );
  const run = spawnSync(process.execPath, [nearby(`run-${client}.js`), ...flags, ...variables, "--", ...args], {
    env: {},
    encoding: "utf8",
  });
  waitForRefreshes(home);

  const files = Object.entries(readFiles(out)).sort(([a], [b]) => a.localeCompare(b));
  const contents = (prefix) => files.filter(([name]) => name.startsWith(prefix)).map(([, bytes]) => bytes.toString());
  if (run.status !== 0) {
    const tails = contents("turn-").map((text) => text.slice(-2000));
    throw new Error([`The scripted ${client} session failed.`, run.stdout, run.stderr, ...tails].join("\n"));
  }
  return contents("requests/").flatMap((text) => {
    const { body } = JSON.parse(text);
    return body ? [JSON.stringify(body)] : [];
  });
}
