// A user of the built library: prints one line for each call, once that call has returned.
import { writeSync } from "node:fs";
import { join } from "node:path";
import { loadCached } from "../../dist/hooks/load-cached.js";

const [bundle, request] = process.argv.slice(2);
const { location, calls, dropRoot, keepsBytecode } = JSON.parse(request);
const library = loadCached(bundle, `${bundle}.bytecode`, "any");
const { adoptStore, openStore, restoreArchive } = library.exports;

if (dropRoot) {
  // Loads the SQLite module first, as the other user may not be able to read this checkout.
  await (await openStore({ ...location, path: join(dropRoot.scratch, "store"), home: dropRoot.scratch })).close();
  process.setuid(dropRoot.uid);
}

const WITHOUT_STORE = { adoptStore, restoreArchive };
const store =
  calls.length > 0 && calls.every(([name]) => name in WITHOUT_STORE) ? undefined : await openStore(location);

function call(name, args) {
  if (name in WITHOUT_STORE) return WITHOUT_STORE[name](args[0], { ...location, ...args[1] });
  const [method, part] = name.split(".").reverse();
  return (part === "review" ? store.review() : (store[part] ?? store))[method](...args);
}

// A preload can then tell the calls from the opening and closing of the store.
process.emit("calls-begin");
for (const [name, ...args] of calls) {
  const answer = await call(name, args).catch(({ code, message, remedy }) => ({ code, message, remedy }));
  writeSync(1, `${JSON.stringify(answer)}\n`);
}
process.emit("calls-end");
await store?.close();
if (keepsBytecode) library.keep();
