import { basename, dirname } from "node:path";
import { gitDirectories } from "../../../store/home/index.ts";
import type { NotePlaces } from "./note.ts";

/** Clients file a linked work tree's notes under the `main` one. */
export function repositoryOf({ top }: Pick<NotePlaces, "top">): { main: string; commonDir: string | undefined } {
  const commonDir = gitDirectories(top)?.commonDir;
  return { main: commonDir && basename(commonDir) === ".git" ? dirname(commonDir) : top, commonDir };
}
