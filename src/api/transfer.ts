// The library's entry points for import, export, restore and adoption. The work itself is done in src/transfer.

import { resolve } from "node:path";
import { pathWithin } from "../code/tree/work-tree.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import * as schemas from "../model/schemas/transfer.ts";
import { validate } from "../model/schemas/validate.ts";
import { personalRoot, realPath, storePathsOf } from "../store/home/index.ts";
import { refuseSharingPersonal } from "../store/sharing/index.ts";
import { type AdoptOptions, adopt } from "../transfer/adopt/adopt.ts";
import { type Adoption, noteImportFrom } from "../transfer/adopt/adoption-state.ts";
import { type Decide, type Restored, type RestoreOptions, restore } from "../transfer/archive/restore.ts";
import { type Exported, type ExportOptions, exportShareable } from "../transfer/export/export-shareable.ts";
import { type ImportOptions, importSource } from "../transfer/import/import.ts";
import { type FoundSource, findSources } from "../transfer/import/recognise.ts";
import type { Imported } from "../transfer/import/report.ts";
import type { Machine } from "../transfer/import/source.ts";
import type { ImportSource } from "../transfer/read-lines.ts";
import { type Environment, environmentOf, locateStore, type StoreLocation, storeRoot } from "./locate.ts";
import { underReview } from "./memories/writing.ts";
import { type Request, scopeOf } from "./request.ts";

const machineOf = ({ env, home, userHome, code }: Environment): Machine => ({
  env,
  home,
  userHome,
  top: code?.top,
});

export const checkPath = (path: string): string => validate(schemas.pathSchema, { path }).path;

/** Other tools' memories in their usual places, on this machine and in this project. */
export const findImportable = (location: StoreLocation): FoundSource[] =>
  findSources(machineOf(environmentOf(location)));

export async function importFrom(
  request: Request,
  here: Environment,
  source: ImportSource,
  options: ImportOptions,
): Promise<Imported> {
  validate(schemas.importOptionsSchema, options);
  // A copy would be the project's, which may share it.
  if (typeof source === "string" && pathWithin(realPath(personalRoot(here.home)), realPath(source)) !== undefined)
    throw new KedgeError("INVALID_INPUT", "The personal store cannot be imported.", "Use `kedge move ID --project`.");
  const imported = await importSource(underReview(request), source, machineOf(here), options);
  if (imported.format === "store" && !options.dryRun)
    noteImportFrom(request.engine.storePaths, realPath(String(source)));
  return imported;
}

export function exportForSharing(request: Request, path: string, options: ExportOptions): Promise<Exported> {
  validate(schemas.exportOptionsSchema, options);
  refuseSharingPersonal(request.engine.storePaths);
  if (/\.zip$/i.test(checkPath(path)) && !options.format) {
    throw new KedgeError("INVALID_INPUT", "Only a full export is a zip.", "Add --full, or name a .jsonl or .md file.");
  }
  return exportShareable(request.engine, { ...scopeOf(request, { across_agents: true }), view: "own" }, path, options);
}

/** Like `restoreArchive`, but lets `decide` show the owner the preview and ask. */
export async function restoreAsking(
  file: string,
  { cwd, path, personal, home, env, ...options }: StoreLocation & RestoreOptions,
  decide?: Decide,
): Promise<Restored> {
  try {
    validate(schemas.restoreOptionsSchema, options);
    const storePaths = locateStore(environmentOf({ cwd, path, personal, home, env }));
    return await restore(checkPath(file), storePaths, options, decide);
  } catch (error) {
    throw toKedgeError(error);
  }
}

/** Restores what `exportArchive` wrote, to a store that need not exist. It is the owner's act. */
export function restoreArchive(file: string, options: StoreLocation & RestoreOptions = {}): Promise<Restored> {
  return restoreAsking(file, options);
}

/** Previews the adoption of another tool's store, or with the preview's `snapshot`, applies it. It is the owner's act. */
export async function adoptStore(
  source: string,
  { cwd, path, home, env, ...options }: StoreLocation & AdoptOptions = {},
): Promise<Adoption> {
  try {
    validate(schemas.adoptOptionsSchema, options);
    const here = environmentOf({ cwd, path, home, env });
    const usual = storeRoot(here);
    const stores = {
      source: storePathsOf(here.home, resolve(checkPath(source))),
      usual: usual ? storePathsOf(here.home, usual) : undefined,
    };
    const isNamed = here.named !== undefined;
    return await adopt({ ...stores, isNamed, code: here.code }, options);
  } catch (error) {
    throw toKedgeError(error);
  }
}
