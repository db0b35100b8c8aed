import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { stepsOf } from "../../src/capture/commands/steps.ts";

test.each(["shop", "Ada King/shop", "josé/shop"])("a folder that Codex gives as a URL is found in %s", (name) => {
  const top = resolve("/home", name);
  const cwd = pathToFileURL(join(top, "web")).href;
  const { steps } = stepsOf({ text: "npm test", output: "", failed: false }, { top, cwd });
  expect(steps).toEqual([{ words: ["npm", "test"], folder: "web" }]);
});
