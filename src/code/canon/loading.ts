import { partFor } from "../../clients/names.ts";
import { PROFILES } from "../../clients/profiles.ts";

/** A file of standing instructions. */
export interface CanonFile {
  path: string;
  /** Its front matter limits it to some files or occasions. */
  isConditional: boolean;
  /** The files that it pulls in with `@path`. */
  imports: string[];
}

/** The files that are in this client's context for certain, and those that it would never see by itself. */
export function loadingOf(
  client: string,
  files: CanonFile[],
  has: (path: string) => boolean,
): { loaded: string[]; unseen: string[] } {
  const instructions = partFor(PROFILES, client)?.instructions;
  if (!instructions) return { loaded: [], unseen: [] };
  const { fallback, followsImports, later } = instructions;
  const { atStart } = fallback && !fallback.without.some(has) ? fallback : instructions;
  const loaded = new Set(files.filter(({ path, isConditional }) => atStart.test(path) && !isConditional && has(path)));
  // A set's loop also visits what is added on the way.
  for (const { imports } of followsImports ? loaded : []) {
    for (const file of files) if (imports.includes(file.path)) loaded.add(file);
  }
  const unseen = files.filter((file) => !loaded.has(file) && !later.test(file.path));
  return { loaded: [...loaded].map(({ path }) => path), unseen: unseen.map(({ path }) => path) };
}
