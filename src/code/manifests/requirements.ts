// Looks a package up in all of a project's manifests. Only those whose text has its name are parsed.
import { type Codebase, isOwn } from "../claims/codebase.ts";
import { type ManifestFile, manifestsAmong, ownManifests } from "./files.ts";
import { FORMATS, type Format } from "./formats.ts";
import type { Requirement } from "./manifest.ts";
import { artifactKey, dashed, keyOf, spellingsOf, squashed } from "./packages.ts";
import { uncommented } from "./parse.ts";

export interface Declared extends Requirement {
  file: ManifestFile;
}

const WORD = /[\w.@/:-]+/g;

const formatsBut = (...some: Format[]): Format[] =>
  (Object.keys(FORMATS) as Format[]).filter((it) => !some.includes(it));

/** Each word once, which makes a text many times shorter to search. */
const wordsOf = (texts: string[]): string => [...new Set(texts.flatMap((text) => text.match(WORD) ?? []))].join(" ");

/** These declare none, so they are not parsed for any. */
const WITHOUT_REQUIREMENTS: Format[] = ["Cargo target", "workflow", "Makefile", "justfile", "Taskfile", "mise task"];

/** Commits share the files that are the same in them. */
const lettersByContent = new WeakMap<object, string>();

const lettersOf = (code: Codebase): { file: ManifestFile; letters: string }[] =>
  ownManifests(code, formatsBut(...WITHOUT_REQUIREMENTS)).map((file) => {
    const content = code.tree.read(file.path);
    const letters = lettersByContent.get(content) ?? squashed(wordsOf([file.text ?? ""]));
    lettersByContent.set(content, letters);
    return { file, letters };
  });

/** The letters of every manifest on disk, where those can be found without git. */
function lettersOnDisk(code: Codebase): string | undefined {
  const paths = code.tree.pathsOnDisk?.();
  return paths && squashed(wordsOf(manifestsAmong(paths, code).map(({ text = "" }) => text)));
}

/** Most words that might name a package are plain English, which this shows without starting git. */
const mayBeRequired = (word: string, code: Codebase): boolean =>
  code.once(lettersOnDisk)?.includes(artifactKey(word)) ?? true;

export const declaredIn = (files: ManifestFile[]): Declared[] =>
  files.flatMap((file) => file.manifest?.requires?.map((it) => ({ ...it, file })) ?? []);

/**
 * The requirements that a word names. If it is the whole name of some, it means only those.
 * Once there are `enough` of those, no more manifests are parsed.
 */
export function requirementsNamed(word: string, code: Codebase, enough = Infinity): Declared[] {
  if (!mayBeRequired(word, code)) return [];
  const [key, artifact] = [keyOf(word), artifactKey(word)];
  const files = code.once(lettersOf).flatMap(({ file, letters }) => (letters.includes(artifact) ? file : []));
  const [named, exactly]: [Declared[], Declared[]] = [[], []];
  for (const file of files) {
    if (exactly.length >= enough) break;
    const own = declaredIn([file]).filter(
      ({ name }) => squashed(name).includes(key) && spellingsOf(name).includes(key),
    );
    named.push(...own);
    exactly.push(...own.filter(({ name }) => keyOf(name) === key));
  }
  return exactly.length > 0 ? exactly : named;
}

/** The words of the manifests, and the names of files and folders. Undefined if a manifest cannot be read. */
function tracesOf(code: Codebase): string | undefined {
  const texts = ownManifests(code, formatsBut("Cargo target")).map(({ text }) => text);
  if (texts.includes(undefined)) return undefined;
  const paths = code.tree.paths().filter((path) => isOwn(path) && !/\.mdx?$/.test(path));
  return dashed(
    wordsOf([...texts.map((text = "") => uncommented(text)), ...new Set(paths.flatMap((path) => path.split("/")))]),
  );
}

/** Whether anything could answer to the word: a sibling package, a script, a settings file or the project's own code. */
export const hasTraceOf = (word: string, code: Codebase): boolean =>
  code.once(tracesOf)?.includes(dashed(word.replace(/(?<=..)[.-]?(?:js|css)$/i, ""))) ?? true;
