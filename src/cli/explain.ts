import { resolve } from "node:path";
import type { Command } from "commander";
import { environmentOf, type StoreLocation } from "../api/locate.ts";
import { gitRefusal, withoutGit } from "../code/git/git.ts";
import type { KedgeError } from "../model/errors.ts";
import { explainFailure, kedgeHome } from "../store/home/index.ts";

/** Gives a command's failure its code, cause and remedy. */
export function explain(error: unknown, program: Command, env: NodeJS.ProcessEnv): KedgeError {
  const { home } = program.opts<{ home?: string }>();
  return explainFailure(error, { home: home ? resolve(home) : kedgeHome(env) });
}

/** The warning that git cannot read the repository, for a command that anchors too many memories to warn about each. */
export function gitNote(location: StoreLocation): string {
  const { code } = environmentOf(location);
  const refusal = code?.hasGit && gitRefusal(code.top);
  return refusal ? withoutGit(refusal) : "";
}
