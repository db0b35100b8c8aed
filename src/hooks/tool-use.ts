const READERS = /^\s*(?:cat|bat|head|tail|less|more|nl|sed)\s/;
const ARGUMENTS = /"([^"$]*)"|'([^']*)'|([^\s"'<>]+)/g;
const COMMAND_CHARS = 4000;

/** The files that a shell command prints, which is how some clients read them. Wrong guesses match no anchor. */
export function filesReadBy(command: string): string[] {
  const readers = command
    .slice(0, COMMAND_CHARS)
    .split(/&&|\|\|?|[;\n]/)
    .filter((part) => READERS.test(part));
  const words = readers.flatMap((part) =>
    [...part.matchAll(ARGUMENTS)].slice(1).map(([, a, b, c]) => a ?? b ?? c ?? ""),
  );
  return words.filter((word) => word && !word.startsWith("-"));
}

/** The memories whose text a reply of Kedge's own tools gave, or which it saved. */
export function idsServedIn(reply: unknown): string[] {
  const matches = (JSON.stringify(reply) ?? "")
    .slice(0, 20_000)
    .matchAll(/(?:- \[|Saved as |Updated )(mem-[a-z2-7]{10})/g);
  return [...matches].map(([, id = ""]) => id);
}
