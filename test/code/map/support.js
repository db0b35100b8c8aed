import { openIn } from "../../api/support.js";
import { createSandbox, writeFiles } from "../../support/sandbox.js";

export function commit(box, files) {
  writeFiles(box.repo, files);
  box.git("add", "-A");
  box.git("commit", "-q", "--allow-empty", "-m", "Change");
  return box.git("rev-parse", "HEAD");
}

/** A repository with these files committed, and its store. */
export async function project(files) {
  const box = createSandbox({ files });
  return { box, store: await openIn(box) };
}

export const bodiesOf = ({ units }) => Object.fromEntries(units.map(({ dir, body }) => [dir, body]));
