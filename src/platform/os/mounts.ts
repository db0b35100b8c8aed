// Tells whether a path is on a file system that another machine, or a virtual one's host, can reach too.
import { createRequire } from "node:module";
import { readIfPresent } from "../durable.ts";
import { isInside } from "./paths.ts";
import { IS_WINDOWS } from "./system.ts";

/** The last few are how Docker Desktop, WSL and virtual machines share the host's folders. */
const NETWORK =
  /^(?:nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|ceph|glusterfs|lustre|gpfs|beegfs|sshfs|rclone|s3fs|gcsfuse|macfuse|9p|drvfs|prl_fs|virtiofs|fakeowner|grpcfuse|vboxsf|vmhgfs-fuse)$/;

/** A line of Linux's /proc/mounts, and of what macOS's `mount` prints. */
const LINUX_LINE = /^\S+ (\/\S*) (?:fuse\.)?(\S+) /;
const MAC_LINE = /^.{1,300}? on (\/.{0,1024}) \((\w{1,20})[,)]/;

/** The type of the mount that holds a real path, if it is a network one. */
export function networkTypeIn(table: string, path: string): string | undefined {
  const mounts = table.split("\n").flatMap((line) => {
    const [, escaped, type] = (line.endsWith(")") ? MAC_LINE : LINUX_LINE).exec(line) ?? [];
    const folder = escaped?.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    return folder && type && isInside(folder, path) ? { folder, type: /, local[,)]/.test(line) ? "local" : type } : [];
  });
  // Of two mounts on one folder, the later hides the earlier.
  const type = mounts.sort((a, b) => a.folder.length - b.folder.length).at(-1)?.type;
  return type && NETWORK.test(type) ? type : undefined;
}

function mountTable(): string {
  if (process.platform === "linux") return readIfPresent("/proc/mounts")?.toString() ?? "";
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  return spawnSync("/sbin/mount", { encoding: "utf8", timeout: 2000 }).stdout ?? "";
}

/** `real` has no links. On Windows, the real path of a mapped drive names its share. */
export function networkFileSystemOf(real: string): string | undefined {
  return IS_WINDOWS ? /^\\\\[^\\?.][^\\]*/.exec(real)?.[0] : networkTypeIn(mountTable(), real);
}
