// What the frozen samples and their test have in common.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { randomText } from "../support/secrets.js";

export const SAMPLES = fileURLToPath(new URL("../fixtures/formats", import.meta.url));
export const STORE_ID = "0123456789abcdef";
export const CODE = { "src/tax.js": "export function roundTax(cents) {\n  return Math.round(cents);\n}\n" };
export const QUERIES = ["tax", "herons estuary", "数据库", "staging region", "voles"];

/** Made from a seed, so that no key is committed. */
export function writeKeys(home) {
  const folder = join(home, "keys", STORE_ID);
  mkdirSync(folder, { recursive: true });
  for (const name of ["signing", "restricted", "erasure", "hash", "transcript-private"]) {
    writeFileSync(join(folder, `${name}.key`), randomText(32, name));
  }
}

/** All that a store tells of what it holds, without what depends on the place or the day. */
export async function contentsOf(store) {
  const memories = (await store.list({ all: true })).map(({ file: _file, ...memory }) => memory);
  const { rows, tip_chain, root_hash, signatures_checked } = await store.verify();
  const turnsOf = async (id) => (await store.transcripts.read({ id })).turns;
  const hitsOf = async (query) => (await store.recall({ query })).hits.map(({ id }) => id).sort();
  const contents = {
    ledger: { rows, tip_chain, root_hash, signatures_checked },
    memories,
    histories: await Promise.all(memories.map(({ id }) => store.history(id))),
    changes: (await store.review().list({ all: true })).changes,
    turns: [await turnsOf("talk"), await turnsOf("private")],
    proposals: (await store.dreams.show()).proposals,
    file: await store.readFile("meta/notes.md"),
    hits: await Promise.all(QUERIES.map(hitsOf)),
  };
  return JSON.parse(JSON.stringify(contents));
}
