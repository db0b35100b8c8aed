// A preload that sends SIGKILL to its own process at one change to the file system.
// KILL_AT is the number of the step, or the end of its description, such as "half current.binlog".
// With RECORD set to `{ from, to, ledger }` it lives on, and at every step copies the folder as a kill would have left it.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, join } from "node:path";

const CHANGES = "openSync writeFileSync appendFileSync renameSync unlinkSync rmSync mkdirSync".split(" ");
const SYNCS_AND_CUTS = "fsync fsyncSync truncateSync ftruncateSync".split(" ");
const real = { ...fs };
const paths = new Map();
const record = process.env.RECORD && JSON.parse(process.env.RECORD);
let steps = 0;
let isNested = false;

function step(description) {
  steps++;
  if (record) {
    const copy = join(record.to, String(steps));
    real.cpSync(record.from, copy, { recursive: true });
    const ledger = real.statSync(record.ledger, { bigint: true, throwIfNoEntry: false });
    real.writeSync(2, `${JSON.stringify({ step: description, copy, ctimeNs: String(ledger?.ctimeNs) })}\n`);
  }
  if (String(steps) !== process.env.KILL_AT && !description.endsWith(` ${process.env.KILL_AT}`)) return;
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
