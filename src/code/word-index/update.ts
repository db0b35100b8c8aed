// Brings the word index up to the commit that is checked out, reading only the blobs that it has not seen.
import { setImmediate } from "node:timers/promises";
import { isCorruptDatabase } from "../../model/errors.ts";
import { isCacheLinked, type StoreEngine } from "../../store/index.ts";
import { declaredNames, isSource, plainlyDeclaredNames } from "../anchor/declared-names.ts";
import { isSearched, rankOf } from "../claims/word-search.ts";
import { describeObjects, listTree, readBlobs, type TreeEntry } from "../git/objects.ts";
import { manifestAt } from "../manifests/formats.ts";
import { codeFile, isBinary, type ListedTree } from "../tree/tree.ts";
import { isListed } from "../tree/walk.ts";
import { termsOf, wordTerms } from "./terms.ts";
import { type IndexedFile, recipeOf, WordIndex, WordIndexReader } from "./word-index.ts";

/** What is read from git and saved at once, and so the most work that a kill can undo. */
const BATCH = { blobs: 2000, bytes: 16 * 1024 * 1024 };

interface Wanted {
  path: string;
  sha: string;
  rank: number;
  /** All that the blob's terms depend on. */
  key: string;
}

function wantedOf(path: string, { sha }: TreeEntry): Wanted {
  const rank = rankOf(path);
  return { path, sha, rank, key: `${sha.slice(0, 20)}${rank}${Number(isSource(path))}` };
}

/** Undefined for source that git stores encrypted, which only the work tree has as text. */
function termsIn(path: string, bytes: Buffer): string[] | undefined {
  const file = codeFile(bytes);
  if (isBinary(file)) return isSource(path) ? undefined : [];
  if (!isSource(path)) return wordTerms(file.text());
  return [
    ...wordTerms(file.text()),
    ...[...declaredNames(file)].flatMap((name) => termsOf(name, "declared")),
    ...[...plainlyDeclaredNames(file)].flatMap((name) => termsOf(name, "plainly declared")),
  ];
}

/** A blob that is missing from the clone, or is larger than a batch, is in none. */
function* batchesOf(top: string, wanted: Wanted[]): Generator<Wanted[]> {
  for (let start = 0; start < wanted.length; start += BATCH.blobs) {
    const some = wanted.slice(start, start + BATCH.blobs);
    const shas = some.map(({ sha }) => sha);
    const sizes = describeObjects(top, shas).map((object) => object?.size ?? Infinity);
    let [batch, bytes]: [Wanted[], number] = [[], 0];
    for (const [at, one] of some.entries()) {
      const size = sizes[at] ?? Infinity;
      if (size > BATCH.bytes) continue;
      if (bytes + size > BATCH.bytes) {
        yield batch;
        [batch, bytes] = [[], 0];
      }
      batch.push(one);
      bytes += size;
    }
    if (batch.length > 0) yield batch;
  }
}

/** Returns how many blobs there was no time for. One batch is always done. */
async function addBlobs(index: WordIndex, top: string, wanted: Wanted[], deadline: number): Promise<number> {
  const missing = [...new Map(wanted.map((one) => [one.key, one])).values()].filter(({ key }) => !index.blobOf(key));
  for (const batch of batchesOf(top, missing)) {
    const shas = batch.map(({ sha }) => sha);
    const blobs = readBlobs(top, shas, BATCH.bytes);
    index.addBlobs(
      batch.flatMap(({ path, sha, key, rank }) => {
        const bytes = blobs.get(sha);
        const terms = bytes && termsIn(path, bytes);
        return terms ? { key, rank, terms } : [];
      }),
    );
    if (Date.now() >= deadline) return missing.length - 1 - missing.indexOf(batch.at(-1) as Wanted);
    // A server must go on answering meanwhile.
    await setImmediate();
  }
  return 0;
}

async function update(index: WordIndex, top: string, commit: string, { recipe, clean, deadline }: Options) {
  const tree = listTree(top, commit);
  if (!tree) return 0;
  const known = index.files();
  const isSame = index.base()?.recipe === recipe;
  const changed = [...tree].filter(([path, { sha }]) => isListed(path) && !(isSame && known.get(path)?.sha === sha));
  const searched = changed.filter(([path, { type }]) => type === "file" && isSearched(path));
  const wanted = new Map(searched.map(([path, entry]) => [path, wantedOf(path, entry)]));
  const pending = await addBlobs(index, top, [...wanted.values()], deadline);
  if (pending > 0) return pending;

  const leftOut = new Set<string>();
  const files = changed.flatMap(([path, { sha }]): IndexedFile[] => {
    const key = wanted.get(path)?.key;
    const blob = key ? index.blobOf(key) : null;
    // A path is stored as it is, so one that holds a secret is not.
    if (blob !== undefined && clean(path) === path) return [{ path, sha, blob }];
    leftOut.add(path);
    return [];
  });
  const all = [...tree.keys()];
  const paths = all.filter((path) => isListed(path) && !leftOut.has(path));
  const positions = all.flatMap((path, at) => (leftOut.has(path) ? at : []));
  const gone = [...known.keys()].filter((path) => !tree.has(path) || leftOut.has(path));
  const base = { commit, recipe, size: paths.length, manifests: paths.filter(manifestAt), leftOut: positions };
  index.moveTo(base, paths, files, gone);
  return 0;
}

interface Options {
  recipe: string;
  clean(text: string): string;
  deadline: number;
}

/** Saves as it goes, and returns how many files are left at the deadline. The caller holds the refresh lock. */
export async function updateWordIndex(
  { storePaths: { root }, settings }: StoreEngine,
  { top, commit }: ListedTree,
  clean: Options["clean"],
  deadline: number,
): Promise<number> {
  const recipe = recipeOf(settings);
  const reader = new WordIndexReader(root);
  const base = reader.read((index) => index.base());
  reader.close();
  if (!commit || isCacheLinked(root) || (base?.commit === commit && base.recipe === recipe)) return 0;
  const attempt = async (): Promise<number> => {
    const index = WordIndex.openForWriting(root);
    return update(index, top, commit, { recipe, clean, deadline }).finally(() => index.close());
  };
  return attempt().catch((error) => {
    if (!isCorruptDatabase(error)) throw error;
    WordIndex.discard(root);
    return attempt();
  });
}
