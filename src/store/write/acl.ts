// Decides whether an actor may write a path, by the nearest STORE.yaml above it.
import { join, posix } from "node:path";
import { type AclMode, modeOf } from "../../model/acl.ts";
import { ACL_FILE, type AclFile, readAclFile } from "./acl-file.ts";
import { RecordedRefusal } from "./write-errors.ts";

export type AttemptKind = "put" | "put_if" | "move" | "delete";

/** Why an actor may not write somewhere. */
interface Denial {
  /** The STORE.yaml that decided, relative to the root. */
  yamlPath: string;
  storeId: string | null;
  mode: AclMode;
  /** The part of the file that decided. It quotes nothing, as it goes on the ledger. */
  matchedEntry: string;
  /** Why the file cannot be used, if that is the reason. */
  fault?: string;
}

function denialBy({ acl, fault }: AclFile, yamlPath: string, actor: string): Denial | undefined {
  if (!acl) return { yamlPath, storeId: null, mode: "deny", matchedEntry: "malformed file", fault };
  const { mode, entry } = modeOf(acl, actor);
  if (mode === "read-write") return undefined;
  return { yamlPath, storeId: acl.store_id, mode, matchedEntry: entry ? `entry ${entry}` : "default_mode" };
}

class AccessDenied extends RecordedRefusal {
  constructor(root: string, actor: string, path: string, attempt: AttemptKind, denial: Denial) {
    const { yamlPath, storeId, mode, matchedEntry, fault } = denial;
    const file = join(root, yamlPath);
    const cause = fault ? `${file} cannot be used. ${fault}` : `${matchedEntry} of ${file} says "${mode}".`;
    const remedy = fault
      ? "The store's owner must correct that file or remove it."
      : "The store's owner decides who may write there, in that file.";
    const extra = {
      actor,
      target_path: path,
      store_id: storeId,
      yaml_path: yamlPath,
      mode,
      matched_entry: matchedEntry,
      attempt_kind: attempt,
      warn_only: false,
    };
    const row = { actor, op: "memory.acl_denied", path, content_sha256: "", extra };
    super("ACL_DENIED", `${actor} may not change ${path}: ${cause}`, remedy, row);
  }
}

/** A store's access rules. Each file is read at most once, so make a new one for each request. */
export class AccessRules {
  readonly #root: string;
  readonly #files = new Map<string, AclFile | undefined>();
  readonly #denials = new Map<string, Denial | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Undefined if the actor may write at `path`: a file, or a folder with its last slash, such as `sessions/`. */
  denial(actor: string, path: string): Denial | undefined {
    return this.#denialIn(path.endsWith("/") ? path.slice(0, -1) : posix.dirname(path), actor);
  }

  /** Throws unless the actor may write at `path`. Thrown while a write is planned, the refusal goes on the ledger. */
  enforce(actor: string, path: string, attempt: AttemptKind): void {
    const denial = this.denial(actor, path);
    if (denial) throw new AccessDenied(this.#root, actor, path, attempt, denial);
  }

  /** The nearest file decides alone. */
  #denialIn(folder: string, actor: string): Denial | undefined {
    const key = `${folder}\0${actor}`;
    if (this.#denials.has(key)) return this.#denials.get(key);
    const yamlPath = posix.join(folder, ACL_FILE);
    if (!this.#files.has(yamlPath)) this.#files.set(yamlPath, readAclFile(this.#root, yamlPath));
    const file = this.#files.get(yamlPath);
    const parent = posix.dirname(folder);
    if (!file && parent === folder) return undefined;
    const denial = file ? denialBy(file, yamlPath, actor) : this.#denialIn(parent, actor);
    this.#denials.set(key, denial);
    return denial;
  }
}
