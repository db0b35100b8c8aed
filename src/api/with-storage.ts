import { findCauses } from "../doctor/examine.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import type { Site } from "../store/site.ts";
import { Storage } from "../store/storage.ts";

/** Opens a store for work that needs no caller and no code, and closes it afterwards. */
export async function withStorage<Result>(
  site: Site,
  work: (storage: Storage) => Promise<Result>,
  readOnly = false,
): Promise<Result> {
  const storage = new Storage(site, { followers: FOLLOWERS, findCauses, readOnly });
  try {
    storage.migrate();
    return await work(storage);
  } finally {
    await storage.close();
  }
}
