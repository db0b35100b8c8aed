import { resolve, sep } from "node:path";
import { sha256Hex } from "../../platform/hash.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import { realPath } from "../../store/home/index.ts";
import { git } from "./git.ts";

/** One spelling for a remote, whether it is reached by HTTPS, SSH or a path. */
function normalise(url: string, base: string): string {
  const remote =
    /^(?:(?!file:)\w[\w+]*:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?|(?:[^/@]*@)?([^/:]{2,}):(?!\/\/))\/?(.*)$/s.exec(url);
  const address = remote ? `${remote[1] ?? remote[2]}/${remote[3]}`.toLowerCase() : realPath(resolveLocal(base, url));
  return address.replaceAll(sep, "/").replace(/(?<!\/)(\/*\.git)?\/*$/, "");
}

/** As `host/owner/name`, or a path. */
export function remoteAddress(commonDir: string, remote = "origin"): string | undefined {
  const listed = git(commonDir, ["config", "--file", "config", "--get-regexp", "^remote\\..*\\.url$"]) ?? "";
  const remotes = [...listed.matchAll(/^remote\.(.*?)\.url (.+)$/gm)];
  const url = (remotes.find(([, name]) => name === remote) ?? remotes[0])?.[2];
  return url && normalise(url, resolve(commonDir, ".."));
}

/** The same for every clone of one remote. It is a hash, because the address may hold a password. */
export function remoteIdentity(commonDir: string, remote?: string): string | undefined {
  const address = remoteAddress(commonDir, remote);
  return address && sha256Hex(address).slice(0, 32);
}
