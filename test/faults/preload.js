import { fileURLToPath } from "node:url";

/** The variable that loads one of this folder's files into a process, and into those that it starts. */
export const preloading = (name) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL(name, import.meta.url)))}`,
});
