// Finds the symbols and values that commits changed, from their patches alone: a parser would need both versions of each file.
import { LIMITS } from "../../model/limits.ts";
import { isSource } from "../anchor/declared-names.ts";
import { gitAsync } from "../git/git.ts";
import { LOG_EACH } from "./log.ts";
import { isSameValue, LINE_CHARS, SETTING, type Setting, settingIn } from "./values.ts";

const PATCH_BYTES = 16 * 1024 * 1024;
/** Git stops at a file that the clone lacks, and a clone that lacks several is likely to lack them all. */
const MOST_RUNS = 8;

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

interface Patch {
  names: Set<string>;
  /** The values that it set, by each file's name at the time. */
  settings: (Setting & { path: string })[];
}

/** In code, a new name in lower case that is not at the margin is mostly a local variable or a test's data. */
function setsValue({ name, value }: Setting, line: string, isCode: boolean, before: string | undefined): boolean {
  if (before !== undefined) return !isSameValue(before, value);
  return !isCode || name === name.toUpperCase() || indentOf(line) === 0;
}

/** Adds each commit in git's output to `found`, with what its changed lines define and what they are inside. */
function readPatches(output: string, found: Map<string, Patch>): void {
  let { names, settings }: Patch = { names: new Set(), settings: [] };
  let [path, isCode, isProse, heading] = ["", false, false, ""];
  /** The values on the file's removed lines. */
  const removed = new Map<string, string>();
  const addValue = (line: string, isAdded: boolean): void => {
    const setting = settings.length < LIMITS.commitSymbols && settingIn(line);
    if (!setting) return;
    if (!isAdded) removed.set(setting.name, setting.value);
    else if (setsValue(setting, line, isCode, removed.get(setting.name))) settings.push({ ...setting, path });
  };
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
      if (/[:=] ?(?:-?\d|true|false)/i.test(text)) addValue(text, line.startsWith("+"));
    } else if (line.startsWith("@@ ")) heading = line.slice(line.indexOf(" @@") + " @@ ".length);
    else if (line.startsWith("diff --git ")) {
      path = Buffer.from(line.slice(Math.ceil((line.length + "diff --git ".length) / 2)), "latin1").toString();
      removed.clear();
      [isCode, isProse, heading] = [isSource(path), /\.(?:mdx?|rst|txt|lock)$/.test(path), ""];
    } else if (/^[\da-f]{40,64}$/.test(line)) {
      [names, settings] = [new Set(), []];
      found.set(line, { names, settings });
    }
  }
}

/** By hash. A commit whose patch cannot be read has none, or only some. */
export async function changedSymbols(top: string, hashes: string[]): Promise<Map<string, Patch>> {
  const found = new Map<string, Patch>();
  for (let runs = 0, left = hashes; left.length > 0 && runs < MOST_RUNS; runs++) {
    const { output } = await gitAsync(top, PATCH, left.join("\n"), PATCH_BYTES);
    readPatches(output.toString("latin1"), found);
    left = left.slice(Math.max(1, left.findLastIndex((hash) => found.has(hash)) + 1));
  }
  return found;
}
