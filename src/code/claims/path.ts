// The claim that a file or folder exists.
import { posix } from "node:path";
import type { Claim } from "../../model/schemas/memory.ts";
import { foldersOf } from "../tree/tree.ts";
import type { ClaimKind, Result, Stated } from "./claim.ts";
import { type Codebase, isOwn } from "./codebase.ts";
import { isWithin, type Range, type Text } from "./text.ts";

/** A run of what paths are made of. Brackets count in pairs, as in `app/(shop)/[id]`, and so do placeholders. */
const RUN =
  /(?:[\p{L}\p{N}\p{M}_.@+~$/\\*-]|(?<=\/)\(\w[\w.-]*\)(?=\/)|(?<=\/)\[{1,2}[\w.-]+\]{1,2}|(?<=[\w/.-])(?:<[\w -]{1,40}>|\{[\w,.-]{1,80}\}))+/gu;
export const FILE_NAME = /\.[A-Za-z]\w*$|^[A-Z][a-z]+file$|^(?:justfile|LICENSE|CODEOWNERS)$/;
const MAY_BE_PATH = /[/\\]|\.[A-Za-z]|[a-z]file\b|LICENSE|CODEOWNERS/;
export const PATTERN_MARK = /[*<{]/;
/** Scripts that put no space between a path and the words around it. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;
const LONGEST_PATH = 260;
const MOST_FOLDERS = 3;

export interface Spelled extends Range {
  name: string;
}

/** Whatever in a text is spelled like a path or a pattern of paths, with forward slashes. */
export function pathsIn({ content, prose }: Text): Spelled[] {
  if (!MAY_BE_PATH.test(content)) return [];
  return [...content.matchAll(RUN)].flatMap(({ 0: run, index }) => {
    if (run.length > LONGEST_PATH || !MAY_BE_PATH.test(run)) return [];
    // In prose, a pair of stars is emphasis, and `@` is how instruction files import one another.
    const lead = prose[index] === " " ? "" : (/^(?:\*+(?![/.*])|@)/.exec(run)?.[0] ?? "");
    const name = run
      .slice(lead.length)
      .replace(prose[index] === " " ? /$^/ : /(?<![/*])\*+\.?$/, "")
      .replace(/(?<=\.[A-Za-z]{1,10})[^\0-\x7f][^/]{0,400}$|(?<=[^./])\.+$|(?<=\/)\.(?:\.\.)?$/, "")
      .replaceAll("\\", "/");
    const start = index + lead.length;
    const isPath = /\p{L}/u.test(name) && !/^[~$-]|\/\//.test(name) && (name.includes("/") || FILE_NAME.test(name));
    return isPath ? { name, start, end: start + name.length } : [];
  });
}

/** Where a name with spaces, or among unspaced words, may start. The longest comes first. */
function spellingsOf({ name, start, end }: Spelled, { content, spans }: Text): string[] {
  const span = spans.find((one) => one.end === end && one.start < start && !/ -|[=(]/.test(one.code));
  const words = /[\p{L}\p{N}_.-]{1,40}\/\S{1,40}(?: [^\s/]{1,40})? $/u.exec(
    content.slice(Math.max(0, start - 125), start),
  );
  const head = name.split("/", 1)[0] ?? "";
  const tails = UNSPACED.test(head)
    ? [...head].flatMap((_, at) => (UNSPACED.test(head[at] ?? "") ? name.slice(at + 1) : []))
    : [];
  return [...(span ? [span.code] : []), ...(words ? [words[0] + name] : []), name, ...tails.slice(-12)];
}

/** A folder's name alone is too likely a plain word, unless the text says that it is a folder. */
function bareFolders({ content, spans, commands }: Text): Spelled[] {
  const called = spans.filter(({ end }) => /^` (?:sub)?(?:folder|director)/.test(content.slice(end, end + 14)));
  const entered = commands.flatMap(({ words: [program, name = ""], start, end }) => {
    const at = program === "cd" ? content.slice(start, end).indexOf(`cd ${name}`) : -1;
    return at < 0 ? [] : { code: name, start: start + at + 3 };
  });
  return [...called, ...entered]
    .filter(({ code }) => /^\w[\w-]*$/.test(code))
    .map(({ code, start }) => ({ name: `${code}/`, start, end: start + code.length }));
}

/** The folders from which a path may start: where its command runs, the text's own, and the top. */
export function foldersFor(place: Range, { commands, folder }: Text): string[] {
  const cd = commands.findLast((command) => isWithin(place, command) && command.words[0] !== "cd")?.cd;
  return [...new Set([...(cd ? [posix.join(folder, cd).replace(/^\.$|\/$/, "")] : []), folder, ""])];
}

function find(text: Text): Stated[] {
  const named: string[] = [];
  const spelled = [...pathsIn(text), ...bareFolders(text)].filter(({ name }) => !PATTERN_MARK.test(name));
  return spelled
    .sort((a, b) => a.start - b.start)
    .map((one): Stated => {
      const { name, start, end } = one;
      const isLink = text.prose.endsWith("](", start);
      const folders = [...new Set([...(isLink ? [text.linkFolder] : []), ...foldersFor(one, text), ...named])];
      const isPlaced = isLink || /^\.{0,2}\//.test(name);
      const readings = spellingsOf(one, text).flatMap((spelling): Claim[] => [
        ...(name.startsWith("/") ? [""] : folders).map((folder) => ({ kind: "path" as const, name: spelling, folder })),
        // The folder that "../" starts from is not known for a text that was copied out of its file.
        ...(isPlaced && !name.startsWith("../")
          ? []
          : [{ kind: "path" as const, name: spelling.replace(/^(\.\.\/)+/, "") }]),
      ]);
      // "In src/tools/, files.py does…"
      if (name.includes("/") && !FILE_NAME.test(name))
        named.unshift(posix.join(text.folder, name).replace(/^\/|\/$/g, ""));
      named.length = Math.min(named.length, MOST_FOLDERS);
      return { start, end, readings, isCertain: isLink && FILE_NAME.test(name) && !name.startsWith("/") };
    });
}

/** The path from the top that a claim with a folder means. Undefined if that is outside the project. */
export function placeOf({ name, folder = "" }: Claim, top: string): string | undefined {
  const own = `${top.replaceAll("\\", "/").replace(/^\w:/, "")}/`;
  const path = posix.join(folder || ".", name.startsWith(own) ? name.slice(own.length) : name).replace(/\/$/, "");
  return /^\.\.?(\/|$)/.test(path) ? undefined : path;
}

function namesakes(name: string, code: Codebase): string[] {
  const last = posix.basename(name);
  return [...code.filesNamed(last), ...code.foldersNamed(last)];
}

/** The project's own files and folders whose paths end with this name. */
export function pathsEndingIn(name: string, code: Codebase): string[] {
  const ending = `/${name.replace(/\/$/, "")}`;
  return namesakes(name, code).filter((path) => `/${path}`.endsWith(ending) && (isOwn(path) || `/${path}` === ending));
}

const letters = (name: string): string => name.toLowerCase().replaceAll("_", "-");

/** A path that differs from this one only in case, or in hyphens and underscores. */
function misspelt(path: string, code: Codebase): string | undefined {
  const wanted = letters(path);
  return code.tree.paths().find((other) => other.length === path.length && letters(other) === wanted);
}

function holdsIn(claim: Claim, code: Codebase): string | undefined {
  const place = placeOf(claim, code.tree.top);
  const fits = claim.folder === undefined ? pathsEndingIn(claim.name, code) : undefined;
  if (fits) return fits.length === 1 ? fits[0] : undefined;
  return place && namesakes(claim.name, code).includes(place) ? place : undefined;
}

function test(claim: Claim, code: Codebase): Result {
  const { name, folder } = claim;
  const held = holdsIn(claim, code);
  if (held) return { holds: true, path: held };
  if (folder === undefined)
    return pathsEndingIn(name, code)[0] ? undefined : { holds: false, reason: `${name} is gone` };
  const path = placeOf(claim, code.tree.top);
  if (!path) return undefined;
  // A file that git does not list, such as build output, comes and goes. A bare name may mean a file that is elsewhere.
  const { kind } = code.tree.peek(path);
  const isBehindLink =
    kind === "folder" && foldersOf(path).some((above) => code.filesNamed(posix.basename(above)).includes(above));
  if (kind === "file" || kind === "opaque" || isBehindLink) return undefined;
  // One folder of the name is where it has moved to, but among several the text may mean any.
  if (!/\/./.test(name) && pathsEndingIn(name, code).length > Number(name.endsWith("/"))) return undefined;
  return {
    holds: false,
    reason: `${path} does not exist`,
    get correction() {
      return misspelt(path, code)
        ?.slice(-name.replace(/^[./]*\//, "").length)
        .replace(/^/, /^[./]*\//.exec(name)?.[0] ?? "");
    },
  };
}

export const pathClaims: ClaimKind = { find, test, holdsIn };
