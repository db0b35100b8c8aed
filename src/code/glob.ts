// Patterns of paths. They come from cloned repositories, so none may take long or pass for a regular expression.
import { createRequire } from "node:module";

const LONGEST_GLOB = 1000;
/** The most ways of laying a pattern over one path that are tried. Real patterns and paths have far fewer. */
const MOST_WAYS = 1_000_000;

/** An escaped character, a class of characters, or a mark that picomatch gives a meaning and git does not. */
const SPECIAL = /\\.?|\[[!^]?[\w.-]+\]|[[\]()|"+!]/gs;
const INNERMOST_BRACES = /\{([^{}]*)\}/;

/** Picomatch takes two dots between braces for a range, escaped or not. */
const escaped = (text: string): string => text.replace(/[^\w/]/g, (mark) => (mark === "." ? "[.]" : `\\${mark}`));

function forPicomatch(glob: string, brackets: "classes" | "literal"): string {
  return glob.replace(SPECIAL, (piece) => {
    if (piece.startsWith("\\")) return escaped(piece.slice(1));
    return piece.length > 1 && brackets === "classes" ? piece.replace("[!", "[^") : escaped(piece);
  });
}

/** At most how many choices a match involves. Each is tried again after every failure, so they multiply. */
interface Choices {
  /** How many patterns the braces stand for. */
  alternatives: number;
  /** How many globstars choose a folder to end at. */
  folders: number;
  /** How many stars choose a character to end at. The last star of a name has no choice. */
  characters: number;
}

const count = (mark: string, text: string): number => text.split(mark).length - 1;

/** Undefined if the braces do not pair up, or hold a range that picomatch would misread. */
function choicesIn(glob: string): Choices | undefined {
  // "%" stands for a globstar. One that is not a whole name may end at any character too.
  let shape = glob
    .replace(SPECIAL, "_")
    .replaceAll("%", "_")
    .replace(/(?<=^|[/{,])\*\*(?=\/)/g, "%")
    .replace(/\*{2,}/g, "%**");
  let alternatives = 1;
  for (let braces = INNERMOST_BRACES.exec(shape); braces; braces = INNERMOST_BRACES.exec(shape)) {
    const [whole, inside = ""] = braces;
    if (inside.includes("..") && !/^\w\.\.\w$/.test(inside)) return undefined;
    const list = inside.split(",");
    const most = (mark: string): string => mark.repeat(Math.max(...list.map((one) => count(mark, one))));
    alternatives *= list.length;
    shape = shape.replace(whole, most("%") + most("*"));
  }
  if (/[{}]/.test(shape)) return undefined;
  const characters = shape.split("/").reduce((sum, name) => sum + Math.max(0, count("*", name) - 1), 0);
  return { alternatives, folders: count("%", shape), characters };
}

/** In how many ways some marks can be put, in order, among so many things. */
const placings = (marks: number, things: number): number =>
  marks === 0 ? 1 : (placings(marks - 1, things) * (things + marks)) / marks;

function waysToMatch({ alternatives, folders, characters }: Choices, path: string): number {
  const names = path.split("/");
  const longest = Math.max(...names.map(({ length }) => length));
  return alternatives * placings(folders, names.length) * placings(characters, longest);
}

/**
 * Matches paths as git's patterns do: one without a slash fits a file's name at any depth. Parentheses stand for
 * themselves and brackets may, as in `app/[id]/(shop)`. Git has no `{a,b}`, so its own files need `braces` off.
 */
export function globMatcher(glob: string, { braces = true } = {}): (path: string) => boolean {
  if (glob.length > LONGEST_GLOB) return () => false;
  const rooted = glob.includes("/") ? glob.replace(/^\//, "") : `**/${glob}`;
  const pattern = braces ? rooted : rooted.replace(/\\.|[{}]/gs, (piece) => piece.padStart(2, "\\"));
  const choices = choicesIn(pattern);
  if (!choices) return globMatcher(glob, { braces: false });
  const picomatch: typeof import("picomatch") = createRequire(import.meta.url)("picomatch");
  const readings = new Set([forPicomatch(pattern, "classes"), forPicomatch(pattern, "literal")]);
  if (readings.has("")) return () => false;
  const matches = picomatch([...readings], { dot: true, strictSlashes: true, fastpaths: false, windows: false });
  return (path) => waysToMatch(choices, path) <= MOST_WAYS && matches(path);
}
