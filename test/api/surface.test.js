// What a release has exported is kept for ever. A name is added to surface.json on purpose, and is never taken out.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as library from "../../src/index.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** From the declarations, which lack what is marked as internal. */
function membersOf(file, name) {
  const [body] = new RegExp(`^export (?:declare class|interface) ${name}(?: extends \\w+)? \\{.*?^\\}`, "ms").exec(
    read(`../../dist/${file}.d.ts`),
  );
  return [...body.matchAll(/^ {4}(?:readonly |get )?(\w+)[(:<]/gm)].map(([, member]) => member).sort();
}

test("the library exports these names and no others", () => {
  const values = Object.keys(library).sort();
  const names = [...read("../../src/index.ts").matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) =>
    list.match(/\w+(?=\s*(,|$))/g),
  );
  const surface = {
    values,
    types: names.filter((name) => !values.includes(name)).sort(),
    LIMITS: Object.keys(library.LIMITS).sort(),
    Store: membersOf("api/store", "Store"),
    Dreams: membersOf("api/dreams", "Dreams"),
    Hub: membersOf("api/hub", "Hub"),
    Review: membersOf("api/review", "Review"),
    Transcripts: membersOf("api/transcripts", "Transcripts"),
    Watcher: membersOf("review/watcher", "Watcher"),
    KedgeError: membersOf("model/errors", "KedgeError").filter((member) => member !== "constructor"),
  };
  expect(surface).toEqual(JSON.parse(read("surface.json")));
});
