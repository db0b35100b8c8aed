import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { completeIn } from "../support/shells.js";

test.each(["bash", "zsh", "fish"])("%s completes a command, a value and a file", (shell) => {
  const box = createSandbox({ init: false });
  const completed = ["kedge reme", "kedge list --kind dec", "kedge import READ"].map((line) =>
    completeIn(shell, box, line).at(-1),
  );
  expect(completed).toEqual(["remember", "decision", "README.md"]);
});
