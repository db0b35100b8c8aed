import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";

const CHANGES = "openSync writeFileSync appendFileSync renameSync unlinkSync rmSync mkdirSync".split(" ");
const SYNCS_AND_CUTS = "fsync fsyncSync truncateSync ftruncateSync".split(" ");
const real = { ...fs };
const paths = new Map();
let isNested = false;

/** Calls `step` before each change that this process makes to the file system, and halfway through each write. */
export function watchFileSteps(step) {
  for (const name of [...CHANGES, ...SYNCS_AND_CUTS]) {
    fs[name] = (target, ...rest) => {
      if (isNested) return real[name](target, ...rest);
      isNested = true;
      try {
        const file = basename(paths.get(target) ?? String(target));
        if (name !== "openSync" || (rest[0] ?? "r") !== "r") step(`before ${name} ${file}`);
        // A lease is one small write in place, which a kill cannot split.
        if (name === "writeFileSync" && file !== ".lock") {
          const [data, options] = rest;
          const bytes = Buffer.from(data);
          real.writeFileSync(target, bytes.subarray(0, bytes.length >> 1), options);
          step(`after half ${file}`);
          return real.appendFileSync(target, bytes.subarray(bytes.length >> 1));
        }
        const result = real[name](target, ...rest);
        if (name === "openSync") paths.set(result, String(target));
        return result;
      } finally {
        isNested = false;
      }
    };
  }
  syncBuiltinESMExports();
}
