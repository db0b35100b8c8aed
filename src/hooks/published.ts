// Keeps what a hook serves of the published memories as the integration branch has it.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { PUBLISHED_FOLDER } from "../model/published.ts";
import { catchUpQuickly } from "../recall/published/head.ts";
import { isPersonal } from "../store/home/index.ts";
import { isUnwritable, type StoreEngine } from "../store/index.ts";
import { launchRefresh } from "./background.ts";
import type { HookCall } from "./gate.ts";

/** Reading the files takes the parsers and the schemas, which no hook loads. */
function readInChild({ home, root, project, env }: HookCall): Promise<void> {
  const { execFile }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const args = [process.argv[1] ?? "", "refresh", "--published", "--home", home, "--store", root];
  const options = { cwd: project.top, env, timeout: LIMITS.publishedWaitMs, windowsHide: true };
  return new Promise((done) => execFile(process.execPath, args, options, () => done()));
}

/** A project that has never published is looked at only as a session starts. A failure leaves the last copy in use. */
export async function catchUpOnPublished(engine: StoreEngine, call: HookCall, isStart: boolean): Promise<void> {
  const { project } = call;
  if (!project.git || isPersonal(engine.storePaths)) return;
  try {
    if (!isStart && !engine.catalog.published.isUsed() && !existsSync(join(project.top, PUBLISHED_FOLDER))) return;
    if (await engine.read(() => catchUpQuickly(engine, project))) return;
    await readInChild(call);
    const isDone = (): boolean => catchUpQuickly(engine, project) && engine.catalog.published.unanchored().length === 0;
    if (!(await engine.read(isDone))) launchRefresh(call, engine.storePaths);
  } catch (error) {
    const { message, cause } = toKedgeError(error);
    // The hook's own read will meet any fault of the store, and report it.
    if (!isUnwritable(cause)) engine.log.info(`The published memories were not brought up to date. ${message}`);
  }
}
