import { afterAll, expect } from "vitest";
import "./git-launcher.js";
import "./skip-fsync.js";
import { removeScratchDirs } from "./sandbox.js";

afterAll(removeScratchDirs);

// Vitest compares bytes one by one through an iterator, which takes seconds for a home with bytecode in it.
// Buffers that differ are left to it, so that it still judges and describes every failure.
expect.addEqualityTesters([(a, b) => (Buffer.isBuffer(a) && Buffer.isBuffer(b) && a.equals(b)) || undefined]);
