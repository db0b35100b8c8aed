import { type FSWatcher, lstatSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { isSystemFile } from "../model/other-programs-files.ts";
import { ifPresent } from "../platform/durable.ts";
import { isMemoryName, MEMORIES } from "./file-pages.ts";

interface Listener {
  /** Something happened at or under this path. */
  changed(path: string): void;
  /** No more events will come. */
  failed(error: unknown): void;
}

/** Native events for a store's memory folders. Node's own recursive watch on Linux takes a handle for every file. */
export class FolderEvents {
  readonly #root: string;
  readonly #listener: Listener;
  readonly #watchers = new Map<string, FSWatcher>();

  constructor(root: string, listener: Listener) {
    this.#root = root;
    this.#listener = listener;
    this.#guarded(() => {
      this.#watch("");
      this.#follow(MEMORIES);
    });
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.close();
    this.#listener.failed(error);
  }

  #watch(folder: string): void {
    const watcher = watch(join(this.#root, folder), (_, name) => this.#guarded(() => this.#heard(folder, name)));
    this.#watchers.set(
      folder,
      watcher.on("error", (error) => this.#fail(error)),
    );
  }

  /** A folder that was made again under the same name is another folder, and needs another watcher. */
  #follow(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
    ifPresent(() => {
      if (!lstatSync(join(this.#root, folder)).isDirectory()) return;
      this.#watch(folder);
      for (const entry of readdirSync(join(this.#root, folder), { withFileTypes: true })) {
        if (entry.isDirectory() && !isSystemFile(entry.name)) this.#follow(`${folder}/${entry.name}`);
      }
    });
  }

  #heard(folder: string, name: string | null): void {
    if (folder === "" && name !== MEMORIES) return;
    if (name && isSystemFile(name)) return;
    const path = [folder, name].filter(Boolean).join("/");
    if (name && !isMemoryName(name)) this.#follow(path);
    this.#listener.changed(path);
  }
}
