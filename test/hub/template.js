import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { KEDGE_BIN, serveHub } from "../support/hub-process.js";

const CACHE = fileURLToPath(new URL("../../.cache/hub", import.meta.url));

/** An embedded hub takes seconds to make its database, so one does so for each build, and the others get a copy. */
export async function copyHubData(dataDir) {
  const template = join(CACHE, String(statSync(KEDGE_BIN).mtimeMs));
  const unlock = await takeFileLock(`${CACHE}.lock`, 120_000);
  try {
    if (!existsSync(template)) {
      rmSync(CACHE, { recursive: true, force: true });
      mkdirSync(CACHE);
      const draft = join(CACHE, "draft");
      await (await serveHub(CACHE, ["--data-dir", draft])).stop();
      renameSync(draft, template);
    }
  } finally {
    unlock();
  }
  cpSync(template, dataDir, { recursive: true });
}
