// The claim that some file matches a pattern, such as `prompts/*.md` or `test/<language>/`.
import { posix } from "node:path";
import type { Claim } from "../../model/schemas/memory.ts";
import { globMatcher } from "../glob.ts";
import type { ClaimKind, Result, Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { foldersFor, PATTERN_MARK, pathsIn } from "./path.ts";
import type { Text } from "./text.ts";

/** A placeholder stands for a name, as a star does. Braces with a comma list alternatives. */
const PLACEHOLDER = /<[^>]{0,80}>|\{[^,}]{0,80}\}/g;
/** A pattern of an extension alone describes a sort of file, and not files that this project has. */
const ANY_FILE = /^(\*\*\/)?\*\.[\w{},]+$/;

function find(text: Text): Stated[] {
  return pathsIn(text).flatMap(({ name, start, end }) => {
    // A program that is built is not in the repository, but the folder that it is built in is.
    const project = /^\.\/[\w-]+\/(?=.+\/)/.exec(name)?.[0];
    if (project && text.commands.some(({ words }) => words[0] === name)) {
      return {
        start,
        end: start + project.length,
        readings: [{ kind: "glob" as const, name: project, folder: text.folder }],
      };
    }
    // "docs/<topic>" is as likely a pattern for the names of branches.
    if (!PATTERN_MARK.test(name) || ANY_FILE.test(name) || /[>}]$/.test(name.replace(/\.\{.*/, ""))) return [];
    const placed = foldersFor({ start, end }, text).map((folder): Claim => ({ kind: "glob", name, folder }));
    const readings: Claim[] = [...(name.includes("/") ? placed : []), { kind: "glob", name }];
    return { start, end, readings };
  });
}

function test({ name, folder }: Claim, { tree }: Codebase): Result {
  const glob = posix.join(folder ?? "**", name.replace(PLACEHOLDER, "*")).replace(/^\//, "");
  const fixed = glob
    .split(/\*+\/?|\{.{0,400}\}/)
    .reduce((longest, part) => (part.length > longest.length ? part : longest));
  const candidates = tree.pathsWith(fixed);
  const matchers =
    candidates.length > 0 ? [`/${glob}`, posix.join("/", glob, "**")].map((one) => globMatcher(one)) : [];
  const path = candidates.find((one) => matchers.some((matches) => matches(one)));
  return path ? { holds: true, path } : { holds: false, reason: `no file matches ${name}` };
}

export const globClaims: ClaimKind = { find, test };
