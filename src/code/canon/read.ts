import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { anyOf, INSTRUCTION_FILES, INSTRUCTION_NAMES, RULE_FOLDERS } from "../../clients/instruction-files.ts";
import { FRONT_MATTER } from "../../clients/shared/notes/markdown.ts";
import { visible } from "../../model/text.ts";
import type { Head } from "../map/head.ts";
import { ownFiles } from "../map/own-files.ts";
import type { CanonFile } from "./loading.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { directivesOf, ROUTES_FILE } from "./routes.ts";

const RULE_FILES = RULE_FOLDERS.map(({ folder, extensions }) => `${anyOf([folder])}/.{1,400}\\.${anyOf(extensions)}`);
const INSTRUCTIONS = new RegExp(`(?:^|/)(?:${[anyOf(INSTRUCTION_NAMES), ...RULE_FILES].join("|")})$`);
const AT_THE_TOP = [...INSTRUCTION_FILES, ...RULE_FOLDERS.map(({ folder }) => folder), ROUTES_FILE];

export interface Canon {
  files: (CanonFile & { passages: Passage[] })[];
  warnings: string[];
}

/** Whether the project seems to have instruction files, judged without starting git. */
export const seemsToHaveCanon = (top: string): boolean => AT_THE_TOP.some((path) => existsSync(join(top, path)));

/** Whether a change to this path could change the instructions, as one of their files or what they import or link to. */
export const mayAffectCanon = (path: string): boolean =>
  INSTRUCTIONS.test(path) || path === ROUTES_FILE || /\.(mdc?|txt)$|(^|\/)\.?[^./]{1,255}$/.test(path);

const beside = (file: string, target: string): string => posix.join(posix.dirname(file), target);

/** A link stands for the file that it points to, if that is in the same commit. */
function readFollowingLinks({ tree, read }: Head, paths: string[]): Map<string, string> {
  const texts = read(paths);
  for (const [path, text] of texts) {
    if (tree.get(path)?.type !== "link") continue;
    const target = beside(path, text);
    texts.set(path, (tree.get(target)?.type === "file" && read([target]).get(target)) || "");
  }
  return texts;
}

export function isConditional(path: string, text: string): boolean {
  const front = FRONT_MATTER.exec(text)?.[1] ?? "";
  const always = RULE_FOLDERS.find(({ folder, alwaysIf }) => alwaysIf && path.includes(`${folder}/`))?.alwaysIf;
  return always ? !always.test(front) : /^paths:/m.test(front);
}

/** The standing instructions at the head, the top folder's first, with secrets removed by `clean`. */
export function readCanon(head: Head, clean: (text: string) => string): Canon {
  const canon: Canon = { files: [], warnings: [] };
  const paths = ownFiles(head).filter((path) => INSTRUCTIONS.test(path) || path === ROUTES_FILE);
  const texts = readFollowingLinks(
    head,
    paths.sort((a, b) => a.split("/").length - b.split("/").length),
  );
  for (const [path, text] of texts) {
    const named = [...text.matchAll(/(?<=^|\s)@([\w./-]+\.md)\b/g)].map(([, target = ""]) => beside(path, target));
    const imports = named.filter((target) => head.tree.has(target));
    for (const entry of readFollowingLinks(
      head,
      imports.filter((target) => !texts.has(target)),
    ))
      texts.set(...entry);
    const passages =
      path === ROUTES_FILE
        ? directivesOf(text, (part) => clean(visible(part)))
        : passagesOf(clean(visible(text.replace(FRONT_MATTER, ""))));
    if (!passages) canon.warnings.push(`${path} is not valid JSON, so its routes were left out.`);
    else
      canon.files.push({
        path: clean(path),
        isConditional: isConditional(path, text),
        imports: imports.map(clean),
        passages,
      });
  }
  return canon;
}
