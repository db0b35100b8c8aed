import { Source } from "./source.ts";
import { outlineOf } from "./syntax/parse.ts";
import type { CodeFile } from "./tree/tree.ts";

const KEPT_CHARS = 8_000_000;

/** Parses each content once, and forgets the least lately used, so that a large import stays in bounded memory. */
export class ParsedSources {
  readonly #sources = new Map<string, Source>();
  #chars = 0;

  async of(path: string, file: CodeFile): Promise<Source> {
    const key = `${file.hash}${path}`;
    const known = this.#sources.get(key);
    const source = known ?? new Source(path, file.text(), await outlineOf(path, file.text()));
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
}
