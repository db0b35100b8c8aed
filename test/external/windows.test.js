import { afterAll, beforeAll, test } from "vitest";
import { SCENARIOS } from "./windows/scenarios.js";
import { startWindows } from "./windows/wine.js";

let windows;

beforeAll(() => {
  windows = startWindows();
}, 600_000);
afterAll(() => windows?.stop());

// Each scenario asserts for itself, in Windows Node, and a failure comes back with its output.
test.each(Object.keys(SCENARIOS))("on Windows, %s", { timeout: 300_000 }, (name) => windows.run(name));
