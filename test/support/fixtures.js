import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** A path in the fixtures that live outside the repository. A missing one fails the test, for a skip would go unseen. */
export function fixturePath(...parts) {
  const root = process.env.KEDGE_FIXTURES;
  if (!root) throw new Error(`Set KEDGE_FIXTURES to the folder that holds ${parts.join("/")}.`);
  const path = resolve(root, ...parts);
  if (!existsSync(path)) throw new Error(`${path} is missing. Set KEDGE_FIXTURES to the folder that holds it.`);
  return path;
}
