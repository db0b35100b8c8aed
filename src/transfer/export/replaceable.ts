// Whether a file holds nothing but what this store exported and still has, so that replacing it loses nothing.
import { isDeepStrictEqual } from "node:util";
import { KedgeError, orRefusal } from "../../model/errors.ts";
import type { Memory, RememberRequest } from "../../model/schemas/memory.ts";
import { fingerprintOf } from "../../store/home/index.ts";
import { readHistory, Scrubber, type StoreEngine, storedMemory } from "../../store/index.ts";
import type { Incoming, Item } from "../import/format.ts";
import { wouldLose } from "../output-file.ts";

type Words = Pick<RememberRequest, "kind" | "title" | "body" | "tags">;

/** Markdown does not keep the white space around a text. */
const comparable = ({ title, body, tags }: Words): unknown[] => [title?.trim(), body.trim(), tags];

/** A pattern that was added before or after the export makes the one text or the other the redacted one. */
function saysTheSame(engine: StoreEngine, memory: Memory | undefined, words: Words): boolean {
  if (!memory || memory.kind !== words.kind) return false;
  if (isDeepStrictEqual(comparable(memory), comparable(words))) return true;
  const { title = "", body, tags = [] } = words;
  const redacted = (text: Parameters<Scrubber["words"]>[0]) => comparable(new Scrubber(engine).words(text));
  return orRefusal(() => isDeepStrictEqual(redacted(memory), redacted({ title, body, tags, anchors: [] }))) === true;
}

function isHeld(engine: StoreEngine, id: string, { request }: Incoming): boolean {
  const entry = engine.catalog.memoryById(id);
  if (!entry) return false;
  // Replacing the file is how purged text is got out of it.
  if (entry.purged || saysTheSame(engine, storedMemory(engine, entry), request)) return true;
  return readHistory(engine, entry).some(({ memory }) => saysTheSame(engine, memory, request));
}

/** Refuses a file that holds anything this store lacks. Returns the ids that the file holds. */
export async function checkReplaceable(
  engine: StoreEngine,
  path: string,
  items: AsyncIterable<Item>,
): Promise<string[]> {
  const store = fingerprintOf(engine.storePaths.root);
  const ids: string[] = [];
  for await (const item of items) {
    const read = orRefusal(item.read);
    const found = read instanceof KedgeError ? undefined : read;
    const source =
      found && ("retirement" in found ? found.retirement.source : "sourceInfo" in found ? found.sourceInfo : undefined);
    if (!found || !source?.id) throw wouldLose(path, `is not as an export leaves it (${item.at})`);
    const remedy = "To keep what it holds, run `kedge import` on it first.";
    if (source.store !== store) throw wouldLose(path, "was exported by another store", remedy);
    if ("request" in found ? !isHeld(engine, source.id, found) : !engine.catalog.memoryById(source.id))
      throw wouldLose(path, `holds text that this store does not (${item.at})`, remedy);
    ids.push(source.id);
  }
  return ids;
}
