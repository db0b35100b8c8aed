import { posix } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { type Clean, describeFile, isCode, isDescribable, listing } from "./describe.ts";
import type { Head } from "./head.ts";
import { looksGenerated, ownFiles } from "./own-files.ts";
import { isTest, linkTests } from "./test-links.ts";

const LINE_CHARS = 2000;

/** A directory of the map, before any file is read. */
export interface Directory {
  dir: string;
  files: string[];
  /** Tests by the file or directory that they test. */
  tests: Map<string, string[]>;
  /** Changes when anything that the entry is made from does. */
  fingerprint: string;
}

/** Shallow ones first, so that a map that is cut short has the outline of the project. */
export function directoriesOf(head: Head): Directory[] {
  const own = ownFiles(head).filter((path) => head.tree.get(path)?.type === "file");
  const links = linkTests(own.filter(isCode));
  const directories = [...groupBy(own, posix.dirname)].map(([dir, files]) => {
    const tests = new Map([dir, ...files].map((subject) => [subject, links.get(subject) ?? []]));
    const fingerprint = sha256Hex(JSON.stringify([files.map((path) => head.tree.get(path)?.sha), [...tests]]));
    return { dir, files, tests, fingerprint };
  });
  return directories.sort((a, b) => a.dir.split("/").length - b.dir.split("/").length);
}

export const asMapLine = (line: string, clean: Clean): string => shorten(clean(oneLine(visible(line))), LINE_CHARS);

/** An entry's lines, a file to a line: source first, then tests. None if every file proves to be generated. */
export async function describeDirectory(
  { dir, files, tests }: Directory,
  texts: Map<string, string>,
  clean: Clean,
): Promise<string[]> {
  const lines: string[] = [];
  const others: string[] = [];
  const isTestCode = (path: string): boolean => isCode(path) && isTest(path);
  for (const path of files.toSorted((a, b) => Number(isTestCode(a)) - Number(isTestCode(b)))) {
    const text = texts.get(path);
    if (text && looksGenerated(path, text)) continue;
    const said = [
      ...(text && isDescribable(path) ? await describeFile(path, text, clean) : []),
      ...listing("Tested by", tests.get(path) ?? [], 4),
    ];
    if (said.length > 0) lines.push(`- ${posix.basename(path)}: ${said.join(" ")}`);
    else others.push(posix.basename(path));
  }
  const elsewhere = (tests.get(dir) ?? []).filter((test) => posix.dirname(test) !== dir);
  lines.push(...listing(lines.length > 0 ? "Other files:" : "Files:", others, 30));
  if (lines.length > 0) lines.push(...listing("Tests of this directory:", elsewhere, 10));
  return lines.map((line) => asMapLine(line, clean));
}

/** Whole lines, in as few bodies as the limit allows. */
export function splitIntoBodies(lines: string[]): string[] {
  const bodies: string[][] = [];
  let room = 0;
  for (const line of lines) {
    const size = Buffer.byteLength(line) + 1;
    if (size > room) {
      bodies.push([]);
      room = LIMITS.bodyBytes;
    }
    bodies.at(-1)?.push(line);
    room -= size;
  }
  return bodies.map((body) => body.join("\n"));
}
