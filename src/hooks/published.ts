// Keeps what a hook serves of the published memories as the integration branch has it.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { OutOfTime } from "../code/deadline.ts";
import { withGitDeadline } from "../code/git/git.ts";
import { toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { PUBLISHED_FOLDER } from "../model/published.ts";
import { catchUpQuickly } from "../recall/published/head.ts";
import { isPersonal } from "../store/home/index.ts";
import { isUnwritable, type StoreEngine } from "../store/index.ts";
import { launchRefresh } from "./background.ts";
import type { HookCall } from "./gate.ts";

/** A git that is stuck must not hold up the agent. */
const GIT_MS = 2000;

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
  const isCurrent = (): boolean => withGitDeadline(Date.now() + GIT_MS, () => catchUpQuickly(engine, project));
  try {
    if (!isStart && !engine.catalog.published.isUsed() && !existsSync(join(project.top, PUBLISHED_FOLDER))) return;
    if (await engine.read(isCurrent)) return;
    await readInChild(call);
    const isDone = (): boolean => isCurrent() && engine.catalog.published.unanchored().length === 0;
    if (!(await engine.read(isDone))) launchRefresh(call, engine.storePaths);
  } catch (error) {
    const { message, cause } = toKedgeError(error);
    if ([error, cause].some((one) => one instanceof OutOfTime)) return launchRefresh(call, engine.storePaths);
    // The hook's own read will meet any fault of the store, and report it.
    if (!isUnwritable(cause)) engine.log.info(`The published memories were not brought up to date. ${message}`);
  }
}
