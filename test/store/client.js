// A user of the built library: prints one line for each call, once that call has returned.
import { writeSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../../dist/index.js";

const { location, calls, dropRoot } = JSON.parse(process.argv[2]);

if (dropRoot) {
  // Loads the SQLite module first, as the other user may not be able to read this checkout.
  await (await openStore({ ...location, path: join(dropRoot.scratch, "store"), home: dropRoot.scratch })).close();
  process.setuid(dropRoot.uid);
}

const store = await openStore(location);
for (const [name, ...args] of calls) {
  const [method, part] = name.split(".").reverse();
  const target = part === "review" ? store.review() : (store[part] ?? store);
  const answer = await target[method](...args).catch(({ code, message, remedy }) => ({ code, message, remedy }));
  writeSync(1, `${JSON.stringify(answer)}\n`);
}
await store.close();
