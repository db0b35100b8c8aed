import { termsOf } from "../../src/recall/index/terms.ts";
import { readFiles } from "./sandbox.js";

/** Base64 of the bytes at each of its three alignments, less the ends, which depend on what surrounds them. */
const inBase64 = (word) => [0, 1, 2].map((skip) => Buffer.from(word).subarray(skip).toString("base64").slice(0, -4));

function spellingsOf(word) {
  // The index holds a word's stem, and may share its first letters with the term before it.
  const indexed = termsOf(word).map((term) => term.slice(2));
  const texts = [word, word.toLowerCase(), ...indexed, Buffer.from(word).toString("hex"), ...inBase64(word)];
  return [...texts.map((text) => Buffer.from(text)), Buffer.from(word, "utf16le")];
}

/**
 * The files under `root` whose name or bytes hold any of `words`, in any form in which Kedge might keep it.
 * Use made-up words of ten letters or more. A test should first show that they are found.
 */
export function tracesOf(root, ...words) {
  const spellings = words.flatMap(spellingsOf);
  const holdsOne = (bytes) => spellings.some((spelling) => bytes.includes(spelling));
  const files = Object.entries(readFiles(root));
  return files.filter(([path, bytes]) => holdsOne(Buffer.from(path)) || holdsOne(bytes)).map(([path]) => path);
}
