import type { Catalog } from "../db/catalog.ts";
import type { Revisions } from "../db/revisions.ts";
import type { Keyring } from "../home/keys.ts";
import type { Log } from "../home/log.ts";
import type { StorePaths } from "../home/store-paths.ts";

/** The parts of an open `StoreEngine` that the code it calls may use, without importing the engine. */
export interface EngineParts {
  storePaths: StorePaths;
  catalog: Catalog;
  revisions: Revisions;
  keys: Keyring;
  log: Log;
  /** How long to wait for another process. */
  waitMs: number;
  redact(text: string): { text: string };
  contentOf(hash: string, path: string): Buffer | undefined;
}
