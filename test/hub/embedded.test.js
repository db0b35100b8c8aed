import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { hubSuite } from "./suite/index.js";
import { useHub } from "./support.js";

const hub = useHub({ isNew: true });
hubSuite(hub);

test("a commit has reached fsync of the write-ahead log by the time it is acknowledged", () =>
  hub.withSql(async (sql) => {
    const { fsyncSync } = fs;
    const synced = [];
    const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((fd) => {
      synced.push(fs.fstatSync(fd).ino);
      fsyncSync(fd);
    });
    syncBuiltinESMExports();
    onTestFinished(() => {
      spy.mockRestore();
      syncBuiltinESMExports();
    });
    await sql.transaction((inside) => inside.script("CREATE TABLE durable (one integer)"));
    const [{ name }] = await sql.rows("SELECT pg_walfile_name(pg_current_wal_lsn()) AS name");
    expect(synced).toContain(fs.statSync(`${hub.place.dataDir}/database/pg_wal/${name}`).ino);
  }));
