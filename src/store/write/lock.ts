import { existsSync } from "node:fs";
import { join } from "node:path";
import { inspectLease, releaseLease, writeLease } from "../../ledger/lease.ts";
import { KedgeError } from "../../model/errors.ts";
import { monotonicMs, pause, takeFileLock } from "../../platform/file-lock.ts";
import { statePath } from "../home/state-files.ts";

const RENEW_EVERY_MS = 3000;
/** A lease lasts ten seconds, but other writers hold one only for moments. */
const LEASE_WAIT_MS = 2000;

export function leaseRefusal(root: string): KedgeError | undefined {
  const { state, holder } = inspectLease(root);
  if (state === "held") {
    return new KedgeError("LOCKED", `The store is leased to ${holder}.`, "Try again when that writer has finished.");
  }
  if (state !== "unreadable") return undefined;
  const remedy = "If no other writer is running, empty that file. Do not delete it.";
  return new KedgeError("LOCKED", `${join(root, ".lock")} holds a lease that cannot be read.`, remedy);
}

/** The right to change a store: Kedge's own lock, and the format's lease, which other tools respect. */
export class StoreLock {
  readonly #root: string;
  readonly #unlock: () => void;
  #leasedAt: number | undefined;

  private constructor(root: string, unlock: () => void) {
    this.#root = root;
    this.#unlock = unlock;
  }

  /** Takes both. Without a `state` folder for Kedge's own lock, it takes the lease alone. */
  static async take(
    storePaths: { root: string; state?: string },
    waitMs: number,
    signal?: AbortSignal,
  ): Promise<StoreLock> {
    const { state } = storePaths;
    const unlock = state ? await takeFileLock(statePath({ state }, "lock.sqlite"), waitMs, signal) : () => {};
    const lock = new StoreLock(storePaths.root, unlock);
    try {
      const deadline = monotonicMs() + Math.min(waitMs, LEASE_WAIT_MS);
      for (let refusal = leaseRefusal(storePaths.root); refusal; refusal = leaseRefusal(storePaths.root)) {
        if (monotonicMs() >= deadline) throw refusal;
        await pause();
      }
      lock.renew();
      return lock;
    } catch (error) {
      lock.#unlock();
      throw error;
    }
  }

  /** Renews the lease. It is cheap enough to call for every row of long work. */
  readonly renew = (): void => {
    if (this.#leasedAt !== undefined && monotonicMs() - this.#leasedAt < RENEW_EVERY_MS) return;
    // A store that is only now being made has nowhere to keep a lease, and no other tool to keep out.
    if (!existsSync(join(this.#root, "HEAD"))) return;
    writeLease(this.#root);
    this.#leasedAt = monotonicMs();
  };

  release(): void {
    try {
      if (this.#leasedAt !== undefined) releaseLease(this.#root);
    } finally {
      this.#unlock();
    }
  }
}
