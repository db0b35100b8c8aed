// Searching for many whole words in one pass.
import { escapeRegExp } from "../../model/text.ts";
import type { ListedTree } from "../tree/tree.ts";
import { isBinary } from "../tree/tree.ts";

/** The source of a pattern for any of the words, which JavaScript and `git grep -P` read alike. */
export function anyWordOf(words: string[]): string {
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return `(?<!\\w)(?:${longestFirst.map(escapeRegExp).join("|")})(?!\\w)`;
}

/** One pass gives only the longest word at each place, so this adds the files of `--dry-run` to those of `dry-run`. */
export function withInnerWords(files: Map<string, string[]>): Map<string, string[]> {
  const compounds = [...files].filter(([word, paths]) => paths.length > 0 && /\W/.test(word));
  for (const [word, own] of files) {
    const outer = compounds.filter(
      ([other]) => other !== word && other.includes(word) && other.match(anyWordOf([word])),
    );
    if (outer.length > 0) files.set(word, [...new Set([...own, ...outer.flatMap(([, paths]) => paths)])]);
  }
  return files;
}

/** Those of a tree's files that hold each word, found by reading them. */
export function filesHolding(tree: ListedTree, paths: string[], words: string[]): Map<string, string[]> {
  const found = new Map(words.map((word): [string, string[]] => [word, []]));
  const pattern = new RegExp(anyWordOf(words), "g");
  tree.prefetch(paths);
  for (const path of paths) {
    const file = tree.peek(path);
    if (file.kind !== "file" || isBinary(file)) continue;
    for (const word of new Set(file.text().match(pattern))) found.get(word)?.push(path);
  }
  return withInnerWords(found);
}
