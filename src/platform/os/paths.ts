// One file has many spellings. `system` is a parameter so that each system's rules can be tested on any other.
import { posix, resolve, win32 } from "node:path";

const FILE_URL = /^file:\/\/([^/]*)(\/.*)$/is;
/** `/c:/…` from an editor's URL, `/c/…` from Git Bash and `/cygdrive/c/…` from Cygwin. */
const SLASHED_DRIVE = /^(?:\/cygdrive)?\/([a-z]):?(?:\/|$)/i;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // Not every client escapes the percent sign in a file's name.
    return text;
  }
}

/** A path as a client or a shell wrote it, in the form that this system opens. A relative one stays as it is. */
export function localPath(spelling: string, system: string = process.platform): string {
  const [, host = "", inUrl] = FILE_URL.exec(spelling) ?? [];
  const share = host === "" || host === "localhost" ? "" : host.endsWith(":") ? `/${host}` : `//${host}`;
  const path = inUrl === undefined ? spelling : share + decoded(inUrl);
  if (system !== "win32") return path;
  const lettered = path.replace(SLASHED_DRIVE, "$1:/").replace(/^\\\\\?\\(?=[a-z]:)/i, "");
  if (!/^(?:[a-z]:|[\\/])[\\/]/i.test(lettered)) return lettered;
  return win32.normalize(lettered.charAt(0).toUpperCase() + lettered.slice(1));
}

/** A name as the system's usual file system compares it: Windows ignores case, and macOS composition too. */
export function foldName(name: string, system: string = process.platform): string {
  if (system === "darwin") return name.normalize().toLowerCase();
  return system === "win32" ? name.toLowerCase() : name;
}

/** The same text for every spelling of a path, links apart. It ends in a separator, and is only for comparing. */
export function pathKey(path: string, system: string = process.platform): string {
  const { join, sep } = system === "win32" ? win32 : posix;
  return foldName(join(localPath(path, system), sep), system);
}

export const isSamePath = (one: string, other: string, system?: string): boolean =>
  pathKey(one, system) === pathKey(other, system);

/** Whether `path` is `folder`, or lies under it. */
export const isInside = (folder: string, path: string, system?: string): boolean =>
  pathKey(path, system).startsWith(pathKey(folder, system));

/** As `resolve`, for paths that a client or a shell wrote. */
export const resolveLocal = (...paths: string[]): string => resolve(...paths.map((path) => localPath(path)));

/** The path from `top` as git lists it: with slashes, and composed on macOS, whose disk may hold either form. */
export function gitPath(top: string, file: string, system: string = process.platform): string {
  if (system === "win32") return win32.relative(top, file).replaceAll("\\", "/");
  return system === "darwin" ? posix.relative(top.normalize(), file.normalize()) : posix.relative(top, file);
}

/** Whether `path` opens the file `real` only because the system ignores the case of the file's own name. */
export function differsOnlyInCase(path: string, real: string, system: string = process.platform): boolean {
  const [name = "", realName = ""] = [path, real].map((one) => win32.basename(one).normalize());
  return name !== realName && foldName(name, system) === foldName(realName, system);
}
