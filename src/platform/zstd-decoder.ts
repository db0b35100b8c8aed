// The reference decoder, started without its package's wrapper. The ledger is read synchronously and a file may lie
// about its size, but the zstd packages that need no install script start asynchronously or take no limit.
// `zlib.zstdDecompressSync` can replace this file once Kedge needs Node 22.15.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The minified export names of one build, which is why package.json pins the package's version. */
interface Exports {
  f: { buffer: ArrayBuffer; grow(pages: number): number };
  /** Constructors, `ZSTD_decompress`, `malloc` and `free`. */
  g(): void;
  r(target: number, capacity: number, source: number, length: number): number;
  s(bytes: number): number;
  t(pointer: number): void;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

const PAGE_BYTES = 64 * 1024;
const TARGET_TOO_SMALL = -70;
/** An instance's memory never shrinks, so larger work gets one that is then dropped. */
const SHARED_BYTES = 4 * 1024 * 1024;

let compiled: object | undefined;
let shared: Exports | undefined;

function start(): Exports {
  const folder = dirname(createRequire(import.meta.url).resolve("@bokuweb/zstd-wasm"));
  compiled ??= new WebAssembly.Module(readFileSync(join(folder, "zstd.wasm")));
  const abort = (): never => {
    throw new Error("The zstd decoder gave up.");
  };
  const growTo = (bytes: number): number =>
    exports.f.grow(Math.ceil((bytes - exports.f.buffer.byteLength) / PAGE_BYTES));
  const imports = { a: { a: abort, b: abort, c: abort, d: abort, e: growTo } };
  const { exports }: { exports: Exports } = new WebAssembly.Instance(compiled, imports);
  exports.g();
  return exports;
}

/** Decompresses with no more memory than `capacity` and the input, whatever the frame headers ask for. */
export function decodeWithin(packed: Uint8Array, capacity: number): Buffer | "too large" | "damaged" {
  const isShared = packed.length + capacity <= SHARED_BYTES;
  if (isShared) shared ??= start();
  const { f: memory, r: decode, s: allocate, t: free } = (isShared && shared) || start();
  const source = allocate(packed.length + capacity);
  if (source === 0) return "too large";
  try {
    const target = source + packed.length;
    new Uint8Array(memory.buffer).set(packed, source);
    const size = decode(target, capacity, source, packed.length);
    if (size < 0) return size === TARGET_TOO_SMALL ? "too large" : "damaged";
    const content = Buffer.from(memory.buffer, target, size);
    return isShared ? Buffer.from(content) : content;
  } finally {
    if (isShared) free(source);
  }
}
