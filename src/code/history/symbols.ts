// Finds the symbols that commits changed, from their patches alone: a parser would need both versions of each file.
import { LIMITS } from "../../model/limits.ts";
import { isSource } from "../anchor/declared-names.ts";
import { gitAsync } from "../git/git.ts";
import { LOG_EACH } from "./log.ts";

const PATCH_BYTES = 16 * 1024 * 1024;
/** Git stops at a file that the clone lacks, and a clone that lacks several is likely to lack them all. */
const MOST_RUNS = 8;
const LINE_CHARS = 200;

const KEYWORDS = "class|def|enum|fn|fun|func|function|impl|interface|module|object|record|struct|trait|type";
const CONTROL = "if|else|elif|for|foreach|while|do|switch|match|case|try|catch|return|await|new|throw";

/** Git's own rule for a hunk's heading takes only a line at the margin, which is never a method. */
const HEADINGS = [
  `!^[ \t]*(${CONTROL})[ (]`,
  "^([A-Za-z_$].*)",
  `^([ \t]+([a-z()]+ )*(${KEYWORDS}) .*)`,
  "^([ \t]+[A-Za-z_#][^=;.(]*\\(.*\\{)$",
].join("\n");

const PATCH = [
  ...["-c", `diff.default.xfuncname=${HEADINGS}`],
  // A larger file is data or generated, and git then takes it for binary.
  ...["-c", "core.bigFileThreshold=256k"],
  ...LOG_EACH,
  ...["--format=%H", "-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--no-prefix"],
  ...["-M100%", "--irreversible-delete", "--no-textconv", "--no-ext-diff"],
];

/** A constant, or anything that is set to a number. Files of settings have these too. */
const SETTING =
  /^\s*(?:[\w<>[\]]+ ){0,5}["']?(?:([A-Z][A-Z\d_]{2,})["']? *[:=]|([a-zA-Z][\w-]{3,})["']? *[:=] *\d[\d_.]*[,;]?$)/;
const DEFINITION = new RegExp(
  [
    String.raw`^\s*(?:[a-z()]+ ){0,4}(?:${KEYWORDS})\*? (?:\([^()]{0,80}\) |self\.)?([\w$]+)`,
    // A variable, unless it is local.
    String.raw`^(?:[a-z()]+ ){0,3}([\w$]+) ?(?::[^=]{0,80})?=(?!=)`,
    // A function, in the languages that have no keyword for one.
    String.raw`^\s*(?!\s|(?:${CONTROL}|func|function)\b)(?:[\w<>[\],*&:?]+ ){0,6}[*&#]?(?:\w+::)?([\w$]+)\((?:[^()"'\x60]{0,200}\)[^()=;]{0,80}\{$)`,
  ].join("|"),
);

const nameIn = (line: string, isCode: boolean): string | undefined =>
  (SETTING.exec(line) ?? (isCode ? DEFINITION.exec(line) : null))?.findLast(Boolean);

const indentOf = (line: string): number => line.search(/\S/);

/** Adds each commit in git's output to `found`, with what its changed lines define and what they are inside. */
function readPatches(output: string, found: Map<string, Set<string>>): void {
  let names = new Set<string>();
  let [isCode, isProse, heading] = [false, false, ""];
  const add = (line: string): void => {
    const name = line.length <= LINE_CHARS && nameIn(line.trimEnd(), isCode);
    if (name && name.length > 2 && names.size < LIMITS.commitSymbols) names.add(name);
  };
  for (const line of output.split("\n")) {
    if (line.startsWith("+") || line.startsWith("-")) {
      if (isProse || names.size === LIMITS.commitSymbols) continue;
      const text = line.slice(1);
      if (heading && text.trim()) {
        // The heading is the nearest definition above, which may have ended before the hunk.
        if (indentOf(text) > indentOf(heading)) add(heading);
        heading = "";
      }
      add(text);
    } else if (line.startsWith("@@ ")) heading = line.slice(line.indexOf(" @@") + " @@ ".length);
    else if (line.startsWith("diff --git ")) {
      const path = line.slice(Math.ceil((line.length + "diff --git ".length) / 2));
      [isCode, isProse, heading] = [isSource(path), /\.(?:mdx?|rst|txt|lock)$/.test(path), ""];
    } else if (/^[\da-f]{40,64}$/.test(line)) {
      names = new Set();
      found.set(line, names);
    }
  }
}

/** By hash. A commit whose patch cannot be read has none, or only some. */
export async function changedSymbols(top: string, hashes: string[]): Promise<Map<string, Set<string>>> {
  const found = new Map<string, Set<string>>();
  for (let runs = 0, left = hashes; left.length > 0 && runs < MOST_RUNS; runs++) {
    const { output } = await gitAsync(top, PATCH, left.join("\n"), PATCH_BYTES);
    readPatches(output.toString("latin1"), found);
    left = left.slice(Math.max(1, left.findLastIndex((hash) => found.has(hash)) + 1));
  }
  return found;
}
