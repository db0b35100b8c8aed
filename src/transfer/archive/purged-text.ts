import { sha256Hex } from "../../platform/hash.ts";
import { parseOutsideFile } from "../../review/outside-file.ts";
import { hashesIn, PurgeBlocklist } from "../../store/erasure/index.ts";
import { EVERY_AGENT, rowsAbout, type StoreEngine } from "../../store/index.ts";

/** Knows what a store has purged, wherever it turns up again. */
export class PurgedText {
  /** The hash of every revision that was erased. */
  readonly hashes: Set<string>;
  readonly #ids: Set<unknown>;
  readonly #blocklist: PurgeBlocklist;

  constructor(engine: StoreEngine) {
    const entries = engine.catalog.memories(EVERY_AGENT, { isPurged: true });
    this.hashes = new Set(entries.flatMap((entry) => hashesIn(rowsAbout(engine, entry).map(({ row }) => row))));
    // An adopted store may have had the same bytes at two paths.
    for (const hash of engine.catalog.files.hashesAmong([...this.hashes])) this.hashes.delete(hash);
    this.#ids = new Set(entries.map(({ id }) => id));
    this.#blocklist = new PurgeBlocklist(engine);
  }

  /** For a file that no row explains: an erased revision, an edited copy of one, or any text with a purged sentence. */
  isIn(bytes: Buffer): boolean {
    if (this.#ids.size === 0) return false;
    const { body = "", fields } = parseOutsideFile(bytes) ?? {};
    const isCopy = this.hashes.has(sha256Hex(bytes)) || this.#ids.has(fields?.id);
    return isCopy || this.#blocklist.hasText(body) || this.#blocklist.blank(body) !== body;
  }
}
