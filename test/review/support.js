import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createStorePaths } from "../store/support.js";

export const HERONS = { title: "Where herons live", body: "Herons wade in the estuary.", tags: ["birds"] };
export const OTTERS = "Otters swim.";

export const rewrite = (file, from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));

/** A store with a memory to tamper with, and a neighbour. */
export async function reviewed(memory = HERONS) {
  const storePaths = createStorePaths();
  const store = await storePaths.open();
  const [{ id }, other] = await store.rememberAll([memory, { body: OTTERS }]);
  const { file } = await store.show(id);
  const review = store.review();
  const capture = async () => (await review.scan({ capture: true })).changes;
  /** Captures the one change that there is, and previews it. */
  const preview = async () => review.preview((await capture())[0].change_id);
  const resolve = ({ change, digest }, choice, options) =>
    review.resolve({ change_id: change.change_id, digest, ...choice }, options);
  const restore = (seen, options) => resolve(seen, { restore: seen.restore_candidates[0].revision }, options);
  const held = ({ change }, name = `${id}.md`) =>
    join(storePaths.root, "conflicts/quarantine", change.change_id, `${name}.q`);
  const bytes = readFileSync(file);
  return { storePaths, store, review, id, otherId: other.id, file, bytes, capture, preview, resolve, restore, held };
}
