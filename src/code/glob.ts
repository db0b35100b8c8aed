const PIECES = /\*\*\/|\/\*\*$|\*+|\?|\[[!^]?[\w.-]+\]|[^\w/]/g;

function translate(piece: string): string {
  if (piece === "**/") return "(?:.*/)?";
  if (piece === "/**") return "/.*";
  if (piece.startsWith("*")) return "[^/]*";
  if (piece === "?") return "[^/]";
  return piece.length > 1 ? piece.replace("[!", "[^") : piece.replace(/[\\^$.+()[\]{}|]/, "\\$&");
}

/** More stars than this could make a match take years, and no real pattern has them. */
const MOST_STARS = 6;

/** Matches paths as git's patterns do: one without a slash fits a file's name at any depth. */
export function globMatcher(glob: string): (path: string) => boolean {
  if ((glob.match(/\*+/g)?.length ?? 0) > MOST_STARS) return () => false;
  const source = `${glob.includes("/") ? "^" : "(?:^|/)"}${glob.replace(/^\//, "").replace(PIECES, translate)}$`;
  try {
    const pattern = new RegExp(source);
    return (path) => pattern.test(path);
  } catch {
    // A range that runs backwards matches nothing.
    return () => false;
  }
}
