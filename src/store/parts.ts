import type { Catalog } from "./catalog.ts";
import type { Keyring } from "./keys.ts";
import type { Log } from "./log.ts";
import type { Revisions } from "./revisions.ts";
import type { Site } from "./site.ts";

/** What an open `Storage` lends to the code that it calls, which therefore need not import it. */
export interface StoreParts {
  site: Site;
  catalog: Catalog;
  revisions: Revisions;
  keys: Keyring;
  log: Log;
  /** How long to wait for another process. */
  waitMs: number;
  redact(text: string): { text: string };
  contentOf(hash: string, path: string): Buffer | undefined;
}
