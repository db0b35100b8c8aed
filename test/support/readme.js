import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

export function codeBlocks(language, page = "README.md") {
  const blocks = readFileSync(join(CHECKOUT, page), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms);
  return [...blocks].flatMap(([, name, code]) => (name === language ? code : []));
}
