// A client may compress its older session logs, as Codex does, and unpack one again when it is resumed.
import { statSync } from "node:fs";
import { decompress } from "../../../platform/zstd.ts";
import { notASessionLog, type OpenFile, withOpenFile } from "./log-files.ts";

const ZSTD_MARK = "28b52ffd";
/** The decoder cannot stream, so this bounds its memory. */
const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;

/** A file is read in many stretches, and is unpacked once for them all. */
let latest: { version: string; content: Buffer } | undefined;

function unpacked(path: string, file: OpenFile): OpenFile {
  const version = `${path} ${file.size} ${statSync(path).mtimeMs}`;
  const known = latest?.version === version ? latest.content : undefined;
  const content = known ?? (file.size <= MAX_UNPACKED_BYTES && decompress(file.read(0, file.size), MAX_UNPACKED_BYTES));
  if (!content) throw notASessionLog(`${path} is damaged, or larger than 256 MiB when unpacked.`);
  // A server must not hold it for ever.
  if (!known) setImmediate(() => (latest = undefined)).unref();
  latest = { version, content };
  return { size: content.length, read: (offset, length) => content.subarray(offset, offset + length) };
}

/** Opens a session log as its plain bytes, also if it has been compressed since its path was noted. */
export function withPlainFile<Result>(path: string, use: (file: OpenFile) => Result): Result | undefined {
  const open = (name: string) =>
    withOpenFile(name, (file) => use(file.read(0, 4).toString("hex") === ZSTD_MARK ? unpacked(name, file) : file));
  return open(path) ?? open(`${path}.zst`);
}
