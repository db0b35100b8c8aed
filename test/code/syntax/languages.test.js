import { expect, test } from "vitest";
import { languageOf } from "../../../src/code/languages/languages.ts";

test.each([
  ["src/a.d.mts", undefined, "typescript"],
  ["a.jsx", undefined, "javascript"],
  ["A.H", undefined, "cpp"],
  ["v1.2/tool", "#!/usr/bin/env python3.12\n", "python"],
  ["tool", "#!/usr/bin/env -S A=1 node --flag\n", "javascript"],
  ["tool", "#! /bin/sh\r\n", "shell"],
  ["tool", "#!/usr/bin/perl\n", undefined],
  ["tool", undefined, undefined],
  ["notes.txt", "#!/bin/sh\n", undefined],
])("%s starting with %j is %s", (path, text, language) => {
  expect(languageOf(path, text)).toBe(language);
});
