import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

test("a turn from stdin keeps its line ends", () => {
  const box = createSandbox();
  box.json(["transcript", "start", "talk"]);
  box.json(["transcript", "append", "-", "--role", "user"], { input: "a\r\nb\rc" });
  expect(box.json(["transcript", "read", "talk"]).turns.map(({ content }) => content)).toEqual(["a\r\nb\rc"]);
});
