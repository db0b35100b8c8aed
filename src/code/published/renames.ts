// Follows a published file through a rename, so that moving it neither clears an old fault nor fails the move for one.
import { FRONT_MATTER } from "../../clients/shared/notes/markdown.ts";

interface IdAndText {
  id: string;
  text: string;
}

/** A shorter line, such as a heading, is in many files by chance. */
const TELLING_LINE_CHARS = 20;
/** Past this many deleted files, as in git, only a file that kept its id or its text is followed. */
const MOST_EDITED = 200;

/** Gives a function that says which of the deleted files a new one was, if any. */
export function renameFinder<Old extends IdAndText>(gone: Old[]): (added: IdAndText) => Old | undefined {
  const byId = new Map(gone.map((old) => [old.id, old]));
  const byText = new Map(gone.map((old) => [old.text, old]));
  const telling = (gone.length > MOST_EDITED ? [] : gone).flatMap((old) =>
    old.text
      .replace(FRONT_MATTER, "")
      .split("\n")
      .map((line) => ({ old, line: line.trim() }))
      .filter(({ line }) => line.length >= TELLING_LINE_CHARS),
  );
  return ({ id, text }) => byId.get(id) ?? byText.get(text) ?? telling.find(({ line }) => text.includes(line))?.old;
}
