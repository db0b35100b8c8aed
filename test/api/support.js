import { onTestFinished } from "vitest";
import { openStore } from "../../src/index.ts";

/** The sandbox's store through the library, closed when the test ends. */
export async function openIn(box, options) {
  const store = await openStore({ cwd: box.repo, env: box.env, ...options });
  onTestFinished(() => store.close());
  return store;
}

export const jsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
