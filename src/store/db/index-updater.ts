import type { Memory } from "../../model/schemas/memory.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";

/** Derived data that a higher layer keeps in step with the active memories, in the catalog's own transactions. */
export interface IndexUpdater {
  tables: Table[];
  begin(db: Database): {
    add(doc: number, memory: Memory): void;
    remove(doc: number): void;
    finish(): void;
  };
}
