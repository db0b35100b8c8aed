import { isCorruptDatabase } from "../../model/errors.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { inodeOf } from "../write/store-files.ts";
import { openState, stateFile } from "./state.ts";

/** A connection to the state database that is kept between calls, since opening one costs more than most uses. */
export class KeptState {
  readonly #file: string;
  readonly #open: () => Database;
  #db: Database | undefined;
  #inodes = "";

  constructor(storePaths: StorePaths, log: (message: string) => void, busyWaitMs: number) {
    this.#file = stateFile(storePaths);
    this.#open = () => openState(storePaths, log, busyWaitMs);
  }

  /** Opens the database anew if it was replaced or damaged meanwhile. In the second case `work` runs again. */
  use<Result>(work: (state: Database) => Result): Result {
    if (this.#db && this.#inodes === this.#currentInodes()) {
      try {
        return work(this.#db);
      } catch (error) {
        if (!isCorruptDatabase(error)) throw error;
      }
    }
    this.close();
    this.#db = this.#open();
    this.#inodes = this.#currentInodes();
    return work(this.#db);
  }

  #currentInodes(): string {
    return `${inodeOf(this.#file)} ${inodeOf(`${this.#file}-wal`)}`;
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }
}
