// The lease in a store's `.lock` file, by which Kedge and other tools take turns to write. It expires by itself.

import { constants, fstatSync, ftruncateSync, truncateSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { ifPresent, readIfPresent, withFile } from "../platform/durable.ts";
import { parseObject } from "../platform/json-object.ts";
import { isAlive } from "../platform/os/is-alive.ts";
import { canonicalJson } from "./canonical.ts";

interface Lease {
  pid: number;
  host: string;
  expiry_ns: number;
}

interface LeaseStatus {
  state: "free" | "stale" | "held" | "unreadable";
  holder?: string;
}

const LEASE_NS = 10_000_000_000n;

const leasePath = (root: string) => join(root, ".lock");
const describeHolder = (pid: number, host: string) => `pid ${pid} on ${host}`;

/** Whether another writer claims the store. It writes nothing, so a dry run can ask too. */
export function inspectLease(root: string): LeaseStatus {
  const text = readIfPresent(leasePath(root))?.toString().trim();
  if (!text) return { state: "free" };
  const lease = parseObject<Lease>(text);
  if (!lease || !Number.isInteger(lease.expiry_ns)) return { state: "unreadable" };
  const { pid, host, expiry_ns } = lease;
  if (hasExpired(expiry_ns)) return { state: "stale" };
  if (!Number.isInteger(pid) || pid <= 0 || typeof host !== "string") return { state: "unreadable" };
  const hasEnded = host === hostname() && !isAlive(pid, { ofAnyUser: true });
  return { state: hasEnded ? "stale" : "held", holder: describeHolder(pid, host) };
}

/** Takes or renews the lease. The file is written in place, because other writers lock its inode. */
export function writeLease(root: string): void {
  const now = process.hrtime.bigint();
  const lease = { pid: process.pid, host: hostname(), monotonic_ns: now, expiry_ns: now + LEASE_NS };
  const text = canonicalJson({ ...lease, version: 1, writer: "kedge" });
  withFile(leasePath(root), constants.O_WRONLY | constants.O_CREAT, (fd) => {
    // Padding over a longer lease keeps the file parseable, and never empty, if we are killed between the two steps.
    writeFileSync(fd, text.padEnd(fstatSync(fd).size));
    ftruncateSync(fd, Buffer.byteLength(text));
  });
}

/** Empties the lease, unless ours ran out and another live writer has taken it since. */
export function releaseLease(root: string): void {
  const { state, holder } = inspectLease(root);
  if (state === "free" || (state === "held" && holder !== describeHolder(process.pid, hostname()))) return;
  ifPresent(() => truncateSync(leasePath(root)));
}

function hasExpired(expiryNs: number): boolean {
  const remaining = BigInt(expiryNs) - process.hrtime.bigint();
  // The clock restarts at boot, so an expiry too far ahead was written before one.
  return remaining <= 0n || remaining > LEASE_NS;
}
