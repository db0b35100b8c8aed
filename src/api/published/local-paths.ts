import { escapeRegExp } from "../../model/text.ts";

/** Another user's home folder, as a teammate's or an imported memory may name it. */
const ANY_HOME = /(?<![\w.~/-])(?:\/(?:home|Users)\/|[a-z]:[/\\]Users[/\\])[\w.-]{1,64}(?![\w-])/gi;

/** A folder with either kind of slash, and not as the start or the end of another name. */
const patternOf = (folder: string, rest: string): RegExp =>
  new RegExp(`(?:file://|(?<![\\w.~/-]))${folder.split(/[/\\]/).map(escapeRegExp).join("[/\\\\]")}${rest}`, "g");

const ENDS = "(?![\\w-]|\\.\\w)";

/** Spells paths in the project from its top, and those in a home folder from `~`, so that they hold on any machine. */
export function withoutLocalPaths(text: string, tops: string[], home: string): string {
  const inProject = tops
    .toSorted((a, b) => b.length - a.length)
    .reduce(
      (rest, top) => rest.replace(patternOf(top, "[/\\\\](?=[\\w.@*])"), "").replace(patternOf(top, ENDS), "."),
      text,
    );
  return (home.length > 1 ? inProject.replace(patternOf(home, ENDS), "~") : inProject).replace(ANY_HOME, "~");
}
