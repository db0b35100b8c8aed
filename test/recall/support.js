import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../../src/index.ts";
import { scratchDir } from "../support/sandbox.js";

/** An open store that holds `memories`, each a body or a whole request. */
export async function storeWith(memories) {
  const root = scratchDir();
  const store = await openStore({ cwd: root, path: join(root, "store"), home: join(root, "home"), env: {} });
  onTestFinished(() => store.close());
  await store.rememberAll(memories.map((memory) => (typeof memory === "string" ? { body: memory } : memory)));
  return store;
}
