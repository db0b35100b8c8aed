import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planInstall, planUninstall } from "../../src/setup/clients.ts";
import { inspectClients } from "../../src/setup/inspect.ts";
import { readFiles, scratchDir, writeFiles } from "../support/sandbox.js";

export const SETTINGS = ".claude/settings.json";
export const STATE = ".claude.json";

/** A user's home that holds `files`, with Kedge's own home and script kept outside it. */
export function createHome(files = {}, clients = ["claude"]) {
  const root = scratchDir();
  const userHome = join(root, "home");
  mkdirSync(userHome);
  writeFiles(userHome, files);
  writeFiles(root, { "kedge.cjs": "" });
  const launcher = { program: process.execPath, script: join(root, "kedge.cjs"), args: [] };
  const context = { userHome, kedgeHome: join(root, "kedge-home"), env: {}, launcher };
  const path = (name) => join(userHome, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const json = (name) => JSON.parse(read(name));

  return {
    root,
    context,
    path,
    read,
    json,
    install: (changes) => planInstall(clients, { ...context, ...changes }).apply(),
    uninstall: () => planUninstall(context).apply(),
    report: (client) => inspectClients(context).find(({ name }) => name === client),
    /** Rewrites a whole file, as the client does. */
    edit(name, change) {
      const value = json(name);
      change(value);
      writeFiles(userHome, { [name]: JSON.stringify(value, null, 2) });
    },
    /** Every folder, link and byte. */
    snapshot: () => ({
      names: readdirSync(userHome, { recursive: true }).sort(),
      texts: Object.fromEntries(
        Object.entries(readFiles(userHome)).map(([name, bytes]) => [name, bytes.toString("latin1")]),
      ),
    }),
  };
}
