import { copyFileSync, createWriteStream, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { KedgeError } from "../../model/errors.ts";
import type { OnProgress } from "../../model/progress.ts";
import { PRIVATE_FOLDER } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { fetchUrl } from "../../platform/http/request.ts";
import { MODEL_FILES, type Role } from "./installed.ts";
import { DEFAULT_MODELS } from "./pins.ts";

const HUB = "https://huggingface.co";
/** Given up when this long passes without a byte. */
const STALLED_MS = 60_000;

const [WEIGHTS] = MODEL_FILES;

async function download(
  urlAt: (revision: string) => string,
  revision: string,
  file: string,
  step: string,
  onProgress: OnProgress,
): Promise<void> {
  const abort = new AbortController();
  const stalled = setTimeout(() => abort.abort(new Error("it stopped answering")), STALLED_MS);
  try {
    const get = (at: string): Promise<Response> => fetchUrl(urlAt(at), { signal: abort.signal });
    const pinned = await get(revision);
    // Some mirrors keep only the main branch. The checksum decides either way.
    const { ok, status, body, headers } = pinned.status === 404 ? await get("main") : pinned;
    if (!ok || !body) throw new Error(`status ${status}`);
    const total = Number(headers.get("content-length"));
    let done = 0;
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        stalled.refresh();
        done += chunk.length;
        onProgress?.({ step, done, total });
        yield chunk;
      }
    }
    await pipeline(counted(body), createWriteStream(file));
  } catch (cause) {
    const { message } = ((cause as Error).cause ?? cause) as Error;
    const remedy = "Check the network and HTTPS_PROXY, set HF_ENDPOINT to a mirror, or name a folder with --from.";
    throw new KedgeError("IO_FAILED", `${step} failed: ${message}.`, remedy, { cause });
  } finally {
    clearTimeout(stalled);
  }
}

export async function downloadModel(role: Role, target: string, onProgress: OnProgress, hub = HUB): Promise<void> {
  const { repository, revision, weights, sha256 } = DEFAULT_MODELS[role];
  mkdirSync(target, PRIVATE_FOLDER);
  for (const name of MODEL_FILES) {
    const urlAt = (at: string): string =>
      `${hub.replace(/\/$/, "")}/${repository}/resolve/${at}/${name === WEIGHTS ? weights : name}`;
    await download(urlAt, revision, join(target, name), `Downloading ${name} of ${repository}`, onProgress);
    if (sha256Hex(readFileSync(join(target, name))) === sha256[name]) continue;
    throw new KedgeError(
      "MODEL_BROKEN",
      `The ${name} of ${repository} that was downloaded does not have its pinned checksum, so nothing was installed.`,
      "Try again. If HF_ENDPOINT names a mirror, use another. A model of your own choice comes with --from.",
    );
  }
}

/** The folder may be a copy of a model's repository, hold such copies by their names, or be another home's `models`. */
export function findModel(role: Role, from: string): string | undefined {
  const { repository } = DEFAULT_MODELS[role];
  const folders = [role, repository, basename(repository), ...(role === "embedder" ? ["."] : [])];
  return folders.map((folder) => join(from, folder)).find((folder) => existsSync(join(folder, "tokenizer.json")));
}

export function copyModel(role: Role, source: string, target: string): void {
  const { weights } = DEFAULT_MODELS[role];
  mkdirSync(target, PRIVATE_FOLDER);
  for (const name of MODEL_FILES) {
    const places = name === WEIGHTS ? [weights, basename(weights), `onnx/${name}`, name] : [name];
    const found = places.map((place) => join(source, place)).find(existsSync);
    if (!found) {
      const remedy = `A model's folder needs ${MODEL_FILES.join(", ")}. Weights in other formats than ONNX cannot be used.`;
      throw new KedgeError("NOT_FOUND", `${source} has no ${name}.`, remedy);
    }
    copyFileSync(found, join(target, name));
  }
}
