import { expect, test } from "vitest";
import { guessComments, guessStrings } from "../../../src/code/syntax/guess.ts";

test.each([
  { path: "a.sh", text: 'echo {\\"id\\":1} "x" # note', comments: ["# note"], strings: ['"x"'] },
  { path: "a.sql", text: "select 'C:\\' -- note\n, 'b'", comments: ["-- note"], strings: ["'b'"] },
  { path: "a.rb", text: "a = 1<<SHIFT # note\nb = 'x'", comments: ["# note"], strings: ["'x'"] },
  {
    path: "a.rb",
    text: "A\n<<~A\n# x\n  A\n<<A\nA\n<<A # y",
    comments: ["# y"],
    strings: ["<<~A\n# x\n  A", "<<A\nA"],
  },
  { path: "a.sh", text: 'cat <<"END" # note', comments: ["# note"], strings: ['"END"'] },
  { path: "a.py", text: '  """a"""\nb = """#""x"""', comments: ['"""a"""'], strings: ['"""a"""', '"""#""x"""'] },
])("finds the comments and strings of $path: $text", ({ path, text, comments, strings }) => {
  const textsOf = (spans) => spans.map((span) => text.slice(...span));
  expect(textsOf(guessComments(path, text))).toEqual(comments);
  expect(textsOf(guessStrings(path, text))).toEqual(strings);
});
