import { join } from "node:path";
import Database from "better-sqlite3";
import { ratio, takeTurns } from "../support/measure.js";

const ROUNDS = 201;

export async function durableWrite({ workspace, store, size, write }) {
  const db = new Database(join(workspace.root, `commit-${size}.sqlite`));
  db.exec("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL; CREATE TABLE notes (body TEXT)");
  const insert = db.prepare("INSERT INTO notes VALUES (?)");
  const bodies = Array.from({ length: ROUNDS + 1 }, () => write());
  const ms = await takeTurns(
    { commit: (round) => insert.run(bodies[round]), remember: (round) => store.remember({ body: bodies[round] }) },
    ROUNDS,
  );
  db.close();
  return [ratio("A durable write, against one SQLite commit", ms.remember, ms.commit, 5)];
}
