import { Source } from "./source.ts";
import type { Outline } from "./syntax/outline.ts";
import { outlineOf } from "./syntax/parse.ts";
import type { CodeFile } from "./tree/tree.ts";

const KEPT_CHARS = 8_000_000;
/** An outline is far smaller than its file, and is nearly all of the cost. */
const KEPT_DEFINITIONS = 200_000;

/** Parses each content once, and forgets the least lately used, so that a large import stays in bounded memory. */
export class ParsedSources {
  readonly #sources = new Map<string, Source>();
  readonly #outlines = new Map<string, Outline | undefined>();
  #chars = 0;
  #definitions = 0;

  async of(path: string, file: CodeFile): Promise<Source> {
    const key = `${file.hash}${path}`;
    const known = this.#sources.get(key);
    const source = known ?? new Source(path, file.text(), await this.#outlineOf(key, path, file));
    this.#sources.delete(key);
    this.#sources.set(key, source);
    if (!known) this.#chars += source.whole.code.length;
    for (const [oldest, { whole }] of this.#sources) {
      if (this.#chars <= KEPT_CHARS) break;
      this.#sources.delete(oldest);
      this.#chars -= whole.code.length;
    }
    return source;
  }

  async #outlineOf(key: string, path: string, file: CodeFile): Promise<Outline | undefined> {
    if (this.#outlines.has(key)) return this.#outlines.get(key);
    const outline = await outlineOf(path, file.text());
    this.#definitions += outline?.definitions.length ?? 0;
    // A copy, since a slice of a file's text would keep all of it alive.
    if (this.#definitions <= KEPT_DEFINITIONS) this.#outlines.set(key, structuredClone(outline));
    return outline;
  }
}
