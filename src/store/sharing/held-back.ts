// Memories that were made shareable for another team, or came in an archive. No hub gets them until the owner says so.
import { addStateIds, readStateIds, writeStateIds } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

export const idsHeldBack = (storePaths: StorePaths): Set<string> => readStateIds(storePaths, "held-back");

export const holdBack = (storePaths: StorePaths, ids: string[]): void => addStateIds(storePaths, "held-back", ids);

export function release(storePaths: StorePaths, ids: string[]): void {
  const held = idsHeldBack(storePaths);
  if (ids.filter((id) => held.delete(id)).length > 0) writeStateIds(storePaths, "held-back", held);
}
