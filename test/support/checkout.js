// Kedge's source as others get it, for the tests that build or install it.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./readme.js";
import { scratchDir } from "./sandbox.js";

const inCheckout = (command, ...args) => execFileSync(command, args, { cwd: CHECKOUT, encoding: "utf8" });

/** The files that git does not ignore, as they are on disk. */
export function copyOfSource() {
  const copy = scratchDir();
  const files = inCheckout("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((path) => path && existsSync(join(CHECKOUT, path)))) {
    cpSync(join(CHECKOUT, file), join(copy, file));
  }
  return copy;
}

/** What npm needs in a scratch home to reach this user's registry and cache. */
export function npmVariables() {
  const isForNetwork = ([name]) => /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry)$/i.test(name);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(isForNetwork)),
    npm_config_userconfig: inCheckout("npm", "config", "get", "userconfig").trim(),
    npm_config_globalconfig: inCheckout("npm", "config", "get", "globalconfig").trim(),
    npm_config_cache: inCheckout("npm", "config", "get", "cache").trim(),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
  };
}
