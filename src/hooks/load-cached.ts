import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { systemCode } from "../model/errors.ts";
import { PRIVATE_FOLDER, replaceFile } from "../platform/durable.ts";
import { removeFile } from "../platform/os/held-files.ts";

/** Where the cache is missing or the disk is read-only or full, Kedge is only slower. */
function unlessDenied<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  }
}

/**
 * Loads a bundle, which the build has wrapped in a function, with V8's bytecode from an earlier run.
 * Node does this itself only from version 22. `keep` stores what has been compiled so far, unless that has been done
 * `times` times: runs take different paths, and each adds the functions that it needed.
 */
export function loadCached<Exports>(
  file: string,
  folder: string,
  variant: string,
): { exports: Exports; keep(times?: number): void } {
  const { size, mtimeMs, ctimeMs } = statSync(file);
  const build = [process.version, size, mtimeMs, ctimeMs].join("-");
  const cache = join(folder, `${build}.${variant}.bin`);
  // The last byte counts how often it has been kept.
  const stored = unlessDenied(() => readFileSync(cache));
  const cachedData = stored?.subarray(0, -1);
  const script = new Script(readFileSync(file, "latin1"), { filename: file, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, module.exports, createRequire(file), file);

  const keep = (times = 1): void => {
    const kept = script.cachedDataRejected ? 0 : (stored?.at(-1) ?? 0);
    if (kept >= times) return;
    unlessDenied(() => {
      mkdirSync(dirname(cache), PRIVATE_FOLDER);
      for (const name of readdirSync(folder)) if (!name.startsWith(build)) removeFile(join(folder, name));
      replaceFile(cache, Buffer.concat([script.createCachedData(), Buffer.of(kept + 1)]));
    });
  };
  return { exports: module.exports, keep };
}
