// The reference zstd library, started without its package's wrapper. That starts only asynchronously, trusts the size
// that a file claims, and is shared with any program that embeds Kedge: started twice, it compresses to zeros.
// `node:zlib` can replace this file once Kedge needs Node 22.15.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The minified export names of one build, which is why package.json pins the package's version. */
interface Exports {
  f: { buffer: ArrayBuffer; grow(pages: number): number };
  /** Constructors, `ZSTD_compressBound`, `ZSTD_compress`, `ZSTD_decompress`, `malloc` and `free`. */
  g(): void;
  i(length: number): number;
  m(target: number, capacity: number, source: number, length: number, level: number): number;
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
    throw new Error("The zstd library gave up.");
  };
  const growTo = (bytes: number): number =>
    exports.f.grow(Math.ceil((bytes - exports.f.buffer.byteLength) / PAGE_BYTES));
  const imports = { a: { a: abort, b: abort, c: abort, d: abort, e: growTo } };
  const { exports }: { exports: Exports } = new WebAssembly.Instance(compiled, imports);
  exports.g();
  return exports;
}

function instanceFor(bytes: number): Exports {
  if (bytes > SHARED_BYTES) return start();
  shared ??= start();
  return shared;
}

/** One frame, which states its content size. */
export function encode(bytes: Uint8Array, level: number): Buffer {
  const { f: memory, i: bound, m: compress, s: allocate, t: free } = instanceFor(2 * bytes.length);
  const capacity = bound(bytes.length);
  const source = allocate(bytes.length + capacity);
  if (source === 0) throw new RangeError("There is no memory to compress in.");
  try {
    const target = source + bytes.length;
    new Uint8Array(memory.buffer).set(bytes, source);
    const size = compress(target, capacity, source, bytes.length, level);
    if (size < 0) throw new Error(`zstd failed with code ${-size}.`);
    return Buffer.from(Buffer.from(memory.buffer, target, size));
  } finally {
    free(source);
  }
}

/** Decompresses with no more memory than `capacity` and the input, whatever the frame headers ask for. */
export function decodeWithin(packed: Uint8Array, capacity: number): Buffer | "too large" | "damaged" {
  const instance = instanceFor(packed.length + capacity);
  const isShared = instance === shared;
  const { f: memory, r: decode, s: allocate, t: free } = instance;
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
