import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { compress, decompress } from "../../src/platform/zstd.ts";

test.each([0, 600, 5_000_000])(
  "%i bytes read back, though the embedding program uses the package too",
  async (size) => {
    const bytes = Buffer.alloc(size, "A turn of a transcript. ");
    const theirs = createRequire(import.meta.url)("@bokuweb/zstd-wasm");
    await compress(bytes);
    await theirs.init();
    await theirs.init();
    await new Promise((resume) => setTimeout(resume, 100));
    expect(decompress(await compress(bytes))).toEqual(bytes);
  },
);
