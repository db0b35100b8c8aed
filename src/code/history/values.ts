// Reads the values that constants and settings have: on one line, and in a commit's files.
import { describeObjects, readBlobs } from "../git/objects.ts";

/** A longer line is data or generated. */
export const LINE_CHARS = 200;
const FILE_BYTES = 256 * 1024;

/** A constant, or anything that is set to a number. Files of settings have these too. */
export const SETTING =
  /^\s*(?:[\w<>[\]]+ ){0,5}["']?(?:([A-Z][A-Z\d_]{2,})["']? *[:=]|([a-zA-Z][\w-]{3,})["']? *[:=] *\d[\d_.]*[,;]?$)/;
/** A number, a product such as `5 * MINUTE`, or a truth value. A string is never read, since it may be a secret. */
const VALUE = /[^=!<>+*/-]= ?(?:(-?\d\w{0,19}(?:\.\w{1,19})?(?: ?\* ?[\w.]{1,20}){0,3})|(true|false))[,;]?$/i;
const COMMENT = / (?:\/\/|#|\/\*).*/;

export interface Setting {
  name: string;
  value: string;
}

export function settingIn(line: string): Setting | undefined {
  if (line.length > LINE_CHARS) return undefined;
  const code = line.replace(COMMENT, "").trimEnd();
  const name = SETTING.exec(code)?.findLast(Boolean);
  if (!name) return undefined;
  const value = VALUE.exec(code.includes("=") ? code : code.replace(":", "="))?.findLast(Boolean);
  return value === undefined ? undefined : { name, value };
}

export const isSameValue = (a: string, b: string): boolean => a.replace(/[ _]/g, "") === b.replace(/[ _]/g, "");

/** The text of each of these files, unless it is missing or large. */
export function filesAt(top: string, commit: string, paths: string[]): Map<string, string> {
  const asked = [...new Set(paths)].filter((path) => !path.includes("\n"));
  if (asked.length === 0) return new Map();
  const shas = describeObjects(
    top,
    asked.map((path) => `${commit}:${path}`),
  ).map((object) => object?.sha ?? "");
  const blobs = readBlobs(top, shas.filter(Boolean), FILE_BYTES);
  return new Map(asked.map((path, at) => [path, blobs.get(shas[at] ?? "")?.toString("latin1") ?? ""]));
}

/** Undefined unless the file sets the name just once, since otherwise there is no telling which is meant. */
export function valueIn(text: string, name: string): string | undefined {
  const values: string[] = [];
  for (let at = text.indexOf(name), end = 0; at >= 0 && values.length < 2; at = text.indexOf(name, end)) {
    end = text.indexOf("\n", at) + 1 || text.length;
    const setting = settingIn(text.slice(text.lastIndexOf("\n", at) + 1, end));
    if (setting?.name === name) values.push(setting.value);
  }
  return values.length === 1 ? values[0] : undefined;
}
