// A limit on the size of files needs no rights. test/external/full-disk.test.js fills a real disk.

import { IS_SAMPLE } from "../support/runs.js";
import { diskSuite } from "./disk-suite.js";

diskSuite({
  rooms: IS_SAMPLE ? [0, 4096] : [0, 36, 4096],
  // POSIX counts this limit in blocks of 512 bytes.
  prepare: () => (kib, work) => work(["/bin/sh", "-c", `ulimit -f ${2 * kib} && exec "$@"`, "sh"]),
});
