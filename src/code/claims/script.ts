// Claims that a script, task, target or entry point is defined where the command would look for it.
import { posix } from "node:path";
import type { Claim } from "../../model/schemas/memory.ts";
import { type Definition, definitionsOf } from "../manifests/definitions.ts";
import { allManifests, ManifestFile, ownManifests } from "../manifests/files.ts";
import { mayFit } from "../manifests/manifest.ts";
import { dashed, squashed } from "../manifests/packages.ts";
import { declaredIn } from "../manifests/requirements.ts";
import { foldersOf } from "../tree/tree.ts";
import type { ClaimKind, Result } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { OWN_PROGRAM, RUNNERS, type Runner } from "./runners.ts";
import { findScripts } from "./script-names.ts";

/** A runner's key, then the package or file that the command chose. */
const TOOL = /^(.*?)(?: --in (.+)| --file (.+))?$/s;
/** Shorter words that differ by a letter, such as css and scss, are different words. */
const SHORTEST_MISSPELT = 5;

/** The manifests that the program would read if it were started in this folder. */
function manifestsFrom(folder: string, { formats, looks }: Runner, code: Codebase): ManifestFile[] {
  const folders = looks === "here" ? [folder] : [...foldersOf(`${folder}/`), ""];
  const all = allManifests(code, formats).filter((file) => folders.includes(file.folder));
  code.tree.prefetch(all.map(({ path }) => path));
  const levels = folders.map((level) => all.filter((file) => file.folder === level && file.exists));
  return looks === "above" ? levels.flat() : (levels.find((files) => files.length > 0) ?? []);
}

/** A package is chosen by its name, with or without the scope, or by its folder. */
const isPackage = ({ manifest, folder }: ManifestFile, choice: string): boolean =>
  !manifest ||
  folder === choice.replace(/^\.\/|\/$/g, "") ||
  (manifest.package ?? []).some((name) => name === choice || name.endsWith(`/${choice}`));

/** Whether one of its words, with a letter left out, makes the other name. */
const hasExtraLetter = (name: string, other: string): boolean =>
  name.length === other.length + 1 &&
  [...name.matchAll(/[a-z]+/g)].some(
    ({ 0: word, index }) =>
      word.length >= SHORTEST_MISSPELT &&
      [...word].some((_, at) => name.slice(0, index + at) + name.slice(index + at + 1) === other),
  );

function successorOf(name: string, definitions: Definition[]): string | undefined {
  const names = [...new Set(definitions.map((it) => it.name))].filter((other) => /^\w[^*]*$/.test(other));
  const partsOf = (whole: string): string => whole.split(/[:_-]/).sort().join();
  const same = names.filter((other) => squashed(other) === squashed(name) || partsOf(other) === partsOf(name));
  const near = names.filter((other) => hasExtraLetter(name, other) || hasExtraLetter(other, name));
  const [first, second] = same.length > 0 ? same : near;
  return second === undefined ? first : undefined;
}

/** Whether the command could work although no manifest defines the name. */
function mayWorkAnyway(name: string, runner: Runner, files: ManifestFile[], code: Codebase): boolean {
  const lastOf = (whole: string): string => whole.slice(whole.lastIndexOf(":") + 1);
  const last = lastOf(name);
  if (runner === OWN_PROGRAM && code.filesNamed(name).length > 0) return true;
  switch (runner.otherwise) {
    case "dependency":
      return declaredIn(ownManifests(code, runner.formats)).some((it) => dashed(it.name).includes(dashed(name)));
    case "code":
      // A task of the same name in another namespace explains the word.
      return files.some(
        ({ text, manifest }) =>
          text?.toLowerCase().includes(last.toLowerCase()) && !manifest?.script?.map(lastOf).includes(last),
      );
    case "folder":
      return code.foldersNamed(last).length > 0;
    default:
      return false;
  }
}

function test({ name, tool, folder }: Claim, code: Codebase): Result {
  const [, key = "", choice, file] = TOOL.exec(tool ?? "") ?? [];
  const runner = tool === undefined ? OWN_PROGRAM : Object.hasOwn(RUNNERS, key) && RUNNERS[key];
  const place = folder ? code.tree.read(folder).kind : "folder";
  if (runner && place === "absent") return { holds: false, reason: `${folder} is gone, and its \`${name}\` with it` };
  if (!runner || place !== "folder") return undefined;
  const { formats, noun, group = "script" } = runner;
  const [format = "package.json"] = formats;
  const definitionsIn = (some: ManifestFile[]) => some.flatMap((it) => definitionsOf(it, group, code));

  let files = folder === undefined ? ownManifests(code, formats) : manifestsFrom(folder, runner, code);
  if (file) files = [new ManifestFile(code, posix.join(folder ?? "", file), format)];
  if (choice) files = files.filter((it) => isPackage(it, choice));
  const definitions = definitionsIn(files);
  const found = definitions.find((it) => it.name === name);
  if (found) return { holds: true, path: found.path };
  if (definitions.some((it) => !it.isUnlikely && mayFit(it.name, name)) || mayWorkAnyway(name, runner, files, code))
    return undefined;

  const first = files.find((it) => it.format === format) ?? files[0];
  const lacking = `${noun} \`${name}\``;
  if (choice && !first) return { holds: false, reason: `no ${format} is that of a package \`${choice}\`` };
  const correction = successorOf(name, definitions);
  if (folder === undefined && !choice) {
    return {
      holds: false,
      reason: `no ${runner === OWN_PROGRAM ? "manifest" : format} defines the ${lacking}`,
      correction,
    };
  }
  const everywhere = definitionsIn(ownManifests(code, formats));
  const others = [...new Set(everywhere.filter((it) => it.name === name).map(({ path }) => path))];
  const where = others.length > 2 ? `${others[0]} and ${others.length - 1} others` : others.join(" and ");
  const missing = first ? `${first.path} has no ${lacking}` : `${folder || "the top folder"} has no ${format}`;
  if (where) return { holds: false, reason: `${missing}; ${first ? "it" : `the ${lacking}`} is in ${where}` };
  const isCertain =
    runner.otherwise === "nothing" &&
    first !== undefined &&
    ![...definitions, ...everywhere].some((it) => mayFit(it.name, name));
  return { holds: false, reason: missing, correction, isCertain };
}

export const script: ClaimKind = { find: findScripts, test };
