// Downloads or copies the optional models, tries them out, and only then puts them in place.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { KedgeError, unlessSystemError } from "../../model/errors.ts";
import { type OnProgress, startStep } from "../../model/progress.ts";
import { ifPresent, PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { takeFileLock } from "../../platform/file-lock.ts";
import { removeTree, rename } from "../../platform/os/held-files.ts";
import { commandFor } from "../../platform/os/programs.ts";
import { systemName } from "../../platform/os/system.ts";
import { copyModel, downloadModel, findModel } from "./download.ts";
import { installRuntime } from "./install-runtime.ts";
import { type Installed, modelsFolder, type Role, readInstalled, receiptFile, runtimeFolder } from "./installed.ts";
import { loadModel } from "./load-model.ts";
import { checkModelFiles, checksumsIn, DEFAULT_MODELS } from "./pins.ts";
import { refuseUnsupported } from "./systems.ts";

export interface ModelSource {
  /** A folder to copy the model from, instead of downloading it. */
  from?: string | undefined;
  onProgress?: OnProgress;
}

export interface ModelInstalled extends Installed {
  folder: string;
  /** Why there is no reranker, if there is none. */
  note: string | null;
  /** False for a model from a folder that is not the default one, byte for byte. */
  pinned: boolean;
}

const TRY_MS = 120_000;

const stagedFolder = (home: string): string => `${modelsFolder(home)}.new`;

/** Another home's `models` folder says what its files must be. */
function checkAgainstReceipt(from: string): void {
  try {
    const installed = readInstalled(from);
    if (installed) checkModelFiles(from, installed, "embedder");
    if (installed?.reranker) checkModelFiles(from, installed, "reranker");
  } catch (cause) {
    const message = `The model in ${from} is not as it was installed: ${(cause as Error).message}.`;
    throw new KedgeError("MODEL_BROKEN", message, "Copy that folder again, or leave out --from.", { cause });
  }
}

/** Like `downloadModels`, returns why there is no reranker, or null. Recall gains by one, but does not need it. */
function copyModels(from: string, staged: string): string | null {
  const [embedder, reranker] = [findModel("embedder", from), findModel("reranker", from)];
  if (!embedder) {
    const remedy = `Name a folder with the files of ${DEFAULT_MODELS.embedder.repository} or a model like it.`;
    throw new KedgeError("NOT_FOUND", `There is no model in ${from}.`, remedy);
  }
  checkAgainstReceipt(from);
  copyModel("embedder", embedder, join(staged, "embedder"));
  if (!reranker) return `${from} has no folder named reranker.`;
  copyModel("reranker", reranker, join(staged, "reranker"));
  return null;
}

async function downloadModels(staged: string, onProgress: OnProgress, hub: string | undefined): Promise<string | null> {
  await downloadModel("embedder", join(staged, "embedder"), onProgress, hub);
  return downloadModel("reranker", join(staged, "reranker"), onProgress, hub).then(
    () => null,
    (error: KedgeError) => {
      if (error.code !== "IO_FAILED") throw error;
      removeTree(join(staged, "reranker"));
      return error.message;
    },
  );
}

/** Loads a model that is yet to be put in place. Gives what is wrong with it, or nothing. */
export async function faultInStaged(home: string): Promise<string> {
  const staged = stagedFolder(home);
  try {
    const installed = readInstalled(staged);
    return installed ? ((await loadModel(staged, installed)).rerankerFault ?? "") : "no install is under way";
  } catch (error) {
    return (error as Error).message;
  }
}

/** In a process of its own: a library cannot be unloaded, and Windows moves no folder that holds a loaded one. */
async function tryOut(program: string, home: string, env: NodeJS.ProcessEnv): Promise<void> {
  const command = commandFor(process.execPath, [program, "--home", home, "--json", "model", "try"], {
    env,
    timeout: TRY_MS,
  });
  const fault: string = await promisify(execFile)(...command).then(
    ({ stdout }) => JSON.parse(stdout).fault,
    ({ killed, signal, code }) => `its runtime ${killed ? "gave no answer" : `ended with ${signal ?? code}`}`,
  );
  if (!fault) return;
  const remedy = "Use a BERT sentence model in ONNX form, with its own tokenizer files.";
  throw new KedgeError("MODEL_BROKEN", `The model does not run: ${fault}`, remedy);
}

/** Moves the folder first, so that a model that a session has loaded on Windows stays whole instead of half deleted. */
export function removeInstalled(home: string): void {
  const old = `${modelsFolder(home)}.old`;
  removeTree(old);
  ifPresent(() => rename(modelsFolder(home), old));
  // What is still loaded goes at the next install or removal.
  unlessSystemError(() => removeTree(old));
}

/** Everything is put together and tried beside the old model, which stays if any of that fails. `program` is Kedge's. */
export async function installModel(
  home: string,
  env: NodeJS.ProcessEnv,
  source: ModelSource,
  program: string,
): Promise<ModelInstalled> {
  const { from, onProgress } = source;
  const folder = modelsFolder(home);
  const staged = stagedFolder(home);
  const bringsRuntime = from && existsSync(receiptFile(from)) && existsSync(runtimeFolder(from));
  if (!bringsRuntime) refuseUnsupported(systemName());
  mkdirSync(home, PRIVATE_FOLDER);
  const unlock = await takeFileLock(`${folder}.lock`, 0);
  try {
    removeTree(staged);
    const note = from
      ? copyModels(from, staged)
      : await downloadModels(staged, onProgress, env.HF_ENDPOINT || undefined);
    if (bringsRuntime) {
      // On Windows, the `cpSync` of Node 22 and 24 fails on a path that is not all ASCII.
      await cp(runtimeFolder(from), runtimeFolder(staged), { recursive: true, verbatimSymlinks: true });
    } else {
      startStep(onProgress, "Installing the runtime with npm");
      await installRuntime(runtimeFolder(staged), env);
    }
    const embedder = checksumsIn(join(staged, "embedder"));
    const sha256 = { embedder, ...(note === null && { reranker: checksumsIn(join(staged, "reranker")) }) };
    const tag = embedder["model.onnx"].slice(0, 12);
    const installed = { name: from ?? DEFAULT_MODELS.embedder.repository, tag, reranker: note === null, sha256 };
    const pinned = Object.entries(sha256).every(([role, sums]) =>
      isDeepStrictEqual(sums, DEFAULT_MODELS[role as Role].sha256),
    );
    replaceFile(receiptFile(staged), JSON.stringify(installed));
    await tryOut(program, home, env);
    removeInstalled(home);
    rename(staged, folder);
    return { ...installed, folder, note, pinned };
  } finally {
    removeTree(staged);
    unlock();
  }
}
