import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/platform/sqlite/database.ts";
import { scratchDir } from "../support/sandbox.js";

test("a database is synced through the drive's cache, which macOS does only when asked", () => {
  const db = Database.open(join(scratchDir(), "any.sqlite"), 0);
  db.useWal();
  expect({ ...db.get("PRAGMA fullfsync"), ...db.get("PRAGMA checkpoint_fullfsync") }).toEqual({
    fullfsync: 1,
    checkpoint_fullfsync: 1,
  });
  db.close();
});
