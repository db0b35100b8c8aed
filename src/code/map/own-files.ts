import { posix } from "node:path";
import { isPublishedPath } from "../../model/published.ts";
import { globMatcher } from "../glob.ts";
import type { Head } from "./head.ts";

const FOREIGN_FOLDER =
  /(?:^|\/)(?:node_modules|bower_components|_?vendor(?:ed)?|third[_-]?party|site-packages|\.?venv|Pods|\.yarn|\.next|dist|generated|__generated__|__pycache__|__snapshots__)\/|^(?:build|out|target|coverage)\//;
const GENERATED_FILE =
  /(?:[.-]min\.(?:[cm]?js|css)|\.bundle\.js|\.(?:js|css|ts)\.map|\.lockb?|-lock\.(?:json|yaml)|shrinkwrap\.json|(?:^|\/)go\.sum|\.pb\.\w+|_pb2(?:_grpc)?\.pyi?|[._]generated\.\w+|\.[Dd]esigner\.cs|\.snap)$/;
const GENERATED_HEADER =
  /^\W*(?:@generated\b|(?:this (?:\w+ ){1,2}(?:is|was|has been) |code |file )?(?:auto(?:matically)?[- ]?generated\b(?:\W*$| (?:by|from|with|using|file|code)\b)|generated (?:automatically|by|from|with|using)\b))|\bgenerated\b.{0,400}\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.{0,400}\b(?:auto)?generated/i;
const COMMENT_LINE = /^\s*(?:\/[/*]|[#*;]|--|<!--|""")/;
const MINIFIED_LINE_CHARS = 500;

interface Rule {
  attribute: string;
  isSet: boolean;
  fits(path: string): boolean;
}

/** In the order in which git applies them: the last that fits wins. */
function linguistRules({ tree, read }: Head): Rule[] {
  const files = [...tree.keys()].filter((path) => posix.basename(path) === ".gitattributes");
  return [...read(files.sort((a, b) => a.length - b.length))].flatMap(([file, text]) => {
    const folder = file.slice(0, -".gitattributes".length);
    return [...text.matchAll(/^[ \t]*(?:"(.+?)"|([^#\s]\S*))([ \t].*)/gm)].flatMap(([, quoted, bare, rest = ""]) => {
      const settings = [...rest.matchAll(/\s([-!]?)linguist-(vendored|generated)(=false)?/g)];
      if (settings.length === 0) return [];
      const matches = globMatcher(quoted ?? bare ?? "", { braces: false });
      const fits = (path: string): boolean => path.startsWith(folder) && matches(path.slice(folder.length));
      return settings.map(([, unset, attribute = "", isFalse]) => ({ attribute, isSet: !unset && !isFalse, fits }));
    });
  });
}

/** The files that the project's own people wrote, as far as paths and attributes tell. */
export function ownFiles(head: Head): string[] {
  const rules = linguistRules(head);
  const isOwn = (path: string): boolean => {
    // Published memories are searched as memories.
    if (isPublishedPath(path)) return false;
    const said = new Map(rules.filter(({ fits }) => fits(path)).map(({ attribute, isSet }) => [attribute, isSet]));
    if (said.size > 0) return ![...said.values()].includes(true);
    return !FOREIGN_FOLDER.test(path) && !GENERATED_FILE.test(path);
  };
  return [...head.tree].flatMap(([path, { type }]) => (type !== "submodule" && isOwn(path) ? [path] : []));
}

export function looksGenerated(path: string, text: string): boolean {
  const opening = text.slice(0, 1500).split("\n", 20);
  if (opening.some((line) => COMMENT_LINE.test(line) && GENERATED_HEADER.test(line))) return true;
  return /\.[cm]?js$/.test(path) && text.length > 2000 && text.length / text.split("\n").length > MINIFIED_LINE_CHARS;
}
