import { join } from "node:path";
import { openStore } from "../../dist/index.js";
import { connect } from "../../dist/platform/sqlite/driver.js";
import { ratio, takeTurns } from "../support/measure.js";

const ROUNDS = 201;

/** A store that is opened by its path has no code to look at. In a repository, a text that may name code starts git. */
export async function durableWrite({ workspace, store, size, write }) {
  const db = connect(join(workspace.root, `commit-${size}.sqlite`));
  db.exec("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL; CREATE TABLE notes (body TEXT)");
  const insert = db.prepare("INSERT INTO notes VALUES (?)");
  const byPath = await openStore({ path: store.path, env: workspace.env });
  const against = (target) =>
    takeTurns({ commit: () => insert.run(write()), remember: () => target.remember({ body: write() }) }, ROUNDS);
  const [alone, anchored] = [await against(byPath), await against(store)];
  await byPath.close();
  db.close();
  return [
    ratio("A durable write, against one SQLite commit", alone.remember, alone.commit, 5),
    ratio("The same, with the search for code to anchor it to", anchored.remember, anchored.commit),
  ];
}
