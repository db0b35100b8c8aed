// A sync changes nothing that a test can see, short of a power cut, and waiting for them took a tenth of the run.
// So in a test worker and its resident process, Node's syncs only check their descriptor.
// SQLite's own syncs stay, and so do those of every process that a test spawns.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

fs.fsyncSync = (fd) => void fs.fstatSync(fd);
fs.fsync = (fd, done) => fs.fstat(fd, (error) => done(error));
syncBuiltinESMExports();
