import { escapeRegExp } from "../../model/text.ts";

/** A path starts a word, or follows an option or a URL's scheme. */
const START = String.raw`(?:\b(?:file:\/\/|vscode:\/\/file)|(?<![\w.~/-])|(?<=(?:^|\s)-[A-Za-z]))`;
const SLASH = String.raw`(?:\/|\\{1,2})`;
const ENDS = String.raw`(?![\p{L}\d_-]|\.\w)`;
/** These homes are the same in every container or on every machine, so their paths are knowledge. */
const SHARED = "node|runner|vscode|ubuntu|app|linuxbrew|Shared|Public";
const HOMES = String.raw`(?:\/home|(?:\/mnt)?(?:\/?[A-Za-z]:|\/[a-z])?${SLASH}Users|\/?[A-Za-z]:${SLASH}users)${SLASH}`;
/** A path in another user's home, as a teammate's or an imported memory may name it. Without more, it may be a route. */
const ANY_HOME = new RegExp(String.raw`${START}${HOMES}(?!(?:${SHARED})${SLASH})[\p{L}\d_.-]{1,64}(?=${SLASH})`, "gu");

const ON_WINDOWS = /^(?:[a-z]:|\\\\)/i;

/** One name in a path, also as a URL spells it. Git Bash, Cygwin and WSL each spell a drive in their own way. */
function spellingsOf(name: string): string {
  const drive = /^([a-z]):$/i.exec(name)?.[1];
  if (drive) return String.raw`(?:\/?${drive}(?::|%3A)|(?:\/mnt|\/cygdrive)?\/${drive})`;
  return escapeRegExp(name).replaceAll(" ", "(?: |%20)");
}

/** Windows ignores case, and editors and clients do write its paths in lower case. */
const flagsFor = (folder: string): string => (ON_WINDOWS.test(folder) ? "giu" : "gu");

const patternOf = (folder: string, rest: string): RegExp =>
  new RegExp(`${START}${folder.split(/[/\\]/).map(spellingsOf).join(SLASH)}${rest}`, flagsFor(folder));

/**
 * Spells paths in the project from its top, and those in a home folder from `~`, so that they hold on any machine.
 * What it has replaced is added to `found`.
 */
export function withoutLocalPaths(text: string, tops: string[], home: string, found = new Set<string>()): string {
  const inProject = tops
    .toSorted((a, b) => b.length - a.length)
    .flatMap((top): [RegExp, string][] => [
      [patternOf(top, String.raw`${SLASH}(?=[\p{L}\d_.@*])`), ""],
      [patternOf(top, ENDS), "."],
      // Claude Code names a project's folder of session logs so.
      [new RegExp(String.raw`(?<=[/\\])${top.replace(/[^A-Za-z\d]/g, "-")}(?![\w-])`, flagsFor(top)), "[project]"],
    ]);
  const own: [RegExp, string][] = home.length > 1 ? [[patternOf(home, ENDS), "~"]] : [];
  return [...inProject, ...own, [ANY_HOME, "~"] as const].reduce(
    (rest, [pattern, portable]) =>
      rest.replace(pattern, (local) => {
        found.add(local);
        return portable;
      }),
    text,
  );
}
