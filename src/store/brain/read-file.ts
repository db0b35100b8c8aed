import { KedgeError } from "../../model/errors.ts";
import type { Sidecar } from "../../model/schemas/memory.ts";
import type { StoreEngine } from "../engine.ts";
import { readVerified } from "../memories/read-verified.ts";
import { isSidecar, parseSidecar, sidecarOf } from "./sidecar.ts";

export interface StoreFile {
  content: string;
  hash: string;
  /** What its sidecar says, if it has one on the ledger. */
  meta?: Sidecar;
}

function readChecked(engine: StoreEngine, path: string): { content: Buffer; hash: string } | undefined {
  const entry = engine.catalog.files.at(path);
  if (!entry?.live) return undefined;
  const { content, doubt } = readVerified(engine, entry);
  if (content) return { content, hash: entry.hash };
  throw new KedgeError("OUTSIDE_EDIT", `${path} is withheld: ${doubt}.`, "Move that file away and put it again.");
}

/** A live file, checked against the ledger and against its sidecar. */
export function readLiveFile(engine: StoreEngine, path: string): StoreFile | undefined {
  const found = readChecked(engine, path);
  if (!found) return undefined;
  const file = { content: found.content.toString(), hash: found.hash };
  const metaPath = sidecarOf(path);
  const sidecar = isSidecar(metaPath) && readChecked(engine, metaPath);
  if (!sidecar) return file;
  const { meta, fault } = parseSidecar(sidecar.content, file.hash);
  if (meta) return { ...file, meta };
  const message = `${path} is withheld, because ${metaPath} cannot be trusted. ${fault}`;
  throw new KedgeError("STORE_DAMAGED", message, "Put a correct sidecar, or delete it.");
}
