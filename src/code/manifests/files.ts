// Finds the manifests of a codebase. Each is read when it is first asked about, and parsed when that is not enough.

import { posix } from "node:path";
import { type Codebase, isOwn } from "../claims/codebase.ts";
import { folderOf, plainText } from "../tree/tree.ts";
import { FORMATS, type Format, manifestAt } from "./formats.ts";
import type { Manifest } from "./manifest.ts";

export class ManifestFile {
  readonly path: string;
  readonly format: Format;
  /** The folder that it configures, "" being the top. */
  readonly folder: string;
  readonly #code: Codebase;
  #read: { text: string | undefined } | undefined;
  #parsed: { manifest: Manifest | undefined } | undefined;

  constructor(code: Codebase, path: string, format: Format, folder = folderOf(path)) {
    this.#code = code;
    this.path = path;
    this.format = format;
    this.folder = folder;
  }

  /** Git still lists a file that was deleted from the work tree. */
  get exists(): boolean {
    return this.text !== undefined || this.#code.tree.read(this.path).kind !== "absent";
  }

  /** Undefined if it cannot be read. */
  get text(): string | undefined {
    if (!this.#read) {
      const file = this.#code.tree.read(this.path);
      this.#read = { text: file.kind === "file" ? plainText(file) : undefined };
    }
    // UTF-16, as PowerShell writes it, would pass for a file that declares nothing.
    return this.#read.text?.slice(0, 20).includes("\0") ? undefined : this.#read.text;
  }

  /** Undefined if it cannot be read or parsed. */
  get manifest(): Manifest | undefined {
    const { text, folder } = this;
    const has = (path: string): boolean =>
      this.#code.filesNamed(posix.basename(path)).includes(posix.join(folder, path));
    const name = folder === "" ? this.path : this.path.slice(folder.length + 1);
    this.#parsed ??= { manifest: text === undefined ? undefined : FORMATS[this.format][1]({ text, name, has }) };
    return this.#parsed.manifest;
  }
}

export const manifestsAmong = (paths: string[], code: Codebase): ManifestFile[] =>
  paths.flatMap((path) => {
    const found = manifestAt(path);
    return found ? new ManifestFile(code, path, found.format, found.folder) : [];
  });

function listManifests(code: Codebase): ManifestFile[] {
  const files = manifestsAmong(code.tree.possibleManifests?.() ?? code.tree.paths(), code);
  const depthOf = ({ folder }: ManifestFile): number => (folder ? folder.split("/").length : 0);
  return files.sort((a, b) => depthOf(a) - depthOf(b));
}

/** Those nearest the top come first. Other people's code and tests' sample projects are among them. */
export const allManifests = (code: Codebase, formats?: Format[]): ManifestFile[] =>
  code.once(listManifests).filter(({ format }) => formats?.includes(format) ?? true);

/** The project's own, fetched together. */
export function ownManifests(code: Codebase, formats?: Format[]): ManifestFile[] {
  const files = allManifests(code, formats).filter(({ path }) => isOwn(path));
  code.tree.prefetch(files.map(({ path }) => path));
  return files.filter(({ exists }) => exists);
}
