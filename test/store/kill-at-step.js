// A preload that sends SIGKILL to its own process at one change to the file system.
// KILL_AT is the number of the step, or the end of its description, such as "half current.binlog".
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";

const CHANGES = "openSync writeFileSync appendFileSync renameSync unlinkSync rmSync mkdirSync".split(" ");
const SYNCS_AND_CUTS = "fsync fsyncSync truncateSync ftruncateSync".split(" ");
const real = { ...fs };
const paths = new Map();
let steps = 0;
let isNested = false;

function step(description, lastAct) {
  if (String(++steps) !== process.env.KILL_AT && !description.endsWith(` ${process.env.KILL_AT}`)) return;
  lastAct?.();
  real.writeSync(2, description);
  process.kill(process.pid, "SIGKILL");
}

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
        step(`after half ${file}`, () => real[name](target, data.slice(0, data.length >> 1), options));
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
