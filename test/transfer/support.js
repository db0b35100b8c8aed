import { createWriteStream, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { openPromise } from "yauzl";
import { ZipFile } from "yazl";
import { sha256Hex } from "../../src/platform/hash.ts";
import { openIn } from "../api/support.js";
import { appendForeign } from "../store/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

/** A project with a store, and a way to import files that lie outside it. */
export async function importing(files) {
  const box = createSandbox(files && { files });
  const store = await openIn(box);
  const load = (written, path, options) => {
    writeFiles(box.root, written);
    return store.import(join(box.root, path), options);
  };
  /** Oldest first, by when they were saved. */
  const memories = async () => (await store.list({ all: true })).sort((a, b) => a.seq - b.seq);
  return { box, store, load, memories };
}

/** Everything that a store tells of its memories, but for where their files are. */
export async function everythingIn(store) {
  const views = (await store.list({ all: true })).map(({ file: _file, ...view }) => view);
  const histories = await Promise.all(views.map(({ id }) => store.history(id).catch(({ code }) => code)));
  return { views, histories, changes: (await store.review().list({ all: true })).changes };
}

export async function readZip(file) {
  const zip = await openPromise(file, { autoClose: false });
  const entries = {};
  for await (const entry of zip.eachEntry())
    entries[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
  zip.close();
  return entries;
}

/** An entry is its bytes, or [bytes, options]. */
export async function writeZip(file, entries) {
  const zip = new ZipFile();
  for (const [name, entry] of Object.entries(entries)) {
    const [bytes, options] = Array.isArray(entry) ? entry : [entry];
    zip.addBuffer(Buffer.from(bytes), name, options);
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(file));
  return file;
}

export const brainFile = (id, body, fields = {}) =>
  `---\n${JSON.stringify({ actor: "alice", extra: {}, id, kind: "fact", tags: ["garden"], ...fields }).replace(/\}$/, ',"ts_ns":1767225600123456789}')}\n---\n${body}\n`;

/** Writes a file and its row, as CyberOS does. */
export function putAsOtherTool(root, path, content, op = "put") {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
  appendForeign({ root }, { op, path, content_sha256: sha256Hex(content), extra: { kind: "fact" } });
}

/** A BRAIN store that Kedge did not write. */
export function otherToolsStore(root, files) {
  writeFiles(root, {
    "manifest.json": '{"actor":"alice","created_at_ns":1767225600123456789,"fingerprint":"00112233aabbccdd"}',
  });
  for (const [path, content] of Object.entries(files)) putAsOtherTool(root, path, content);
  return root;
}
