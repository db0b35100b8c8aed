import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../support/readme.js";
import { LISTED_FILES } from "../systems.js";

// Vitest passes over a name that matches no file, so a renamed test would silently stop running on Windows.
test("every test file that is listed for a system exists", () => {
  expect(LISTED_FILES.filter((file) => !existsSync(join(CHECKOUT, file)))).toEqual([]);
});
