import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const CACHE = resolve(process.env.KEDGE_BENCH_CACHE ?? fileURLToPath(new URL("../../.cache/", import.meta.url)));

/**
 * Facts are stated about the files under `source`. The whole package is committed, but the judge leaves
 * `unread` the files that are generated, minified or not standard JavaScript.
 */
export const PACKAGES = {
  dev: [
    { name: "express", registry: "npm", from: "4.18.2", to: "5.0.0", source: "lib/" },
    { name: "eslint", registry: "npm", from: "8.20.0", to: "9.0.0", source: "lib/" },
    { name: "webpack", registry: "npm", from: "5.60.0", to: "5.90.0", source: "lib/" },
    { name: "flask", registry: "pypi", from: "1.1.4", to: "3.0.0", source: "flask/" },
    { name: "requests", registry: "pypi", from: "2.20.0", to: "2.32.3", source: "requests/" },
  ],
  "held-out": [
    {
      name: "fastify",
      registry: "npm",
      from: "3.20.0",
      to: "4.28.0",
      source: "lib/",
      unread: ["lib/configValidator.js", "test/same-shape.test.js"],
    },
    { name: "mongoose", registry: "npm", from: "6.0.0", to: "7.6.0", source: "lib/", unread: ["dist/browser.umd.js"] },
    {
      name: "werkzeug",
      registry: "pypi",
      from: "1.0.1",
      to: "3.0.0",
      source: "werkzeug/",
      unread: ["werkzeug/debug/shared/jquery.js"],
    },
    { name: "urllib3", registry: "pypi", from: "1.25.11", to: "2.2.0", source: "urllib3/" },
  ],
};

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });

/** Each leaves the release's files in `cwd`/package, and runs none of its code. */
const UNPACK = {
  npm(cwd, name, version) {
    run(cwd, "npm", "pack", "--loglevel", "error", `${name}@${version}`);
    run(cwd, "tar", "-xzf", readdirSync(cwd)[0]);
  },
  pypi(cwd, name, version) {
    const flags = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary", ":all:"];
    run(cwd, "python3", "-m", "pip", "download", ...flags, `${name}==${version}`);
    run(cwd, "python3", "-m", "zipfile", "--extract", readdirSync(cwd)[0], "package");
  },
};

/** The folder that holds a release, downloaded on first use. */
export function fetchRelease({ name, registry }, version) {
  const folder = join(CACHE, `${name}-${version}`);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const download = mkdtempSync(join(CACHE, "download-"));
  try {
    UNPACK[registry](download, name, version);
    renameSync(join(download, "package"), folder);
  } finally {
    rmSync(download, { recursive: true });
  }
  return folder;
}
