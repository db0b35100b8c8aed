// Which of a store's files may be copied out of it, into an archive or a new root.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import { isLeftByOthers } from "../model/other-programs-files.ts";
import type { Redactor } from "../model/redaction/redact.ts";
import { belongsInRoot, secretsInFile } from "../store/maintenance.ts";
import { parseTurn, readSessionBody, type SessionFrame, sessionIdOf } from "../store/transcripts/index.ts";

const NAME_BYTES = 1000;

/** Made again when they are needed, so leaving them out loses nothing. */
export const isDerived = (path: string): boolean =>
  /^(\.lock$|index\/|audit\/revisions\.sqlite|(audit|sessions|dreams)\/.*\.tmp$)/s.test(path);

export const isSegment = (path: string): boolean => /^audit\/[^/]+\.binlog(\.zst)?$/.test(path);

/** The ledger, and what is published or signed of it. */
export const isLedgerFile = (path: string): boolean =>
  isSegment(path) || /^(HEAD|manifest\.json|audit\/mmr\/peaks\.bin|audit\/sth\/[\w-]+\.json)$/.test(path);

/** Why no store should have a file of this name. */
export function faultInName(path: string): string | undefined {
  const parts = path.split("/");
  if (Buffer.byteLength(path) > NAME_BYTES || parts.some((part) => /^\.{0,2}$|[\\\0\ufffd]/.test(part)))
    return "Its name cannot be used on every system.";
  if (!belongsInRoot(parts[0] ?? "", parts.length === 1)) return "It does not belong in a store's root.";
  return parts[0] === "exports" ? "It is an export itself." : undefined;
}

function secretObstacle(redact: Redactor, path: string, bytes: Buffer): string | undefined {
  const body = sessionIdOf(path) ? readSessionBody(path, bytes) : undefined;
  if (body?.kind === "undecodable")
    return "It is a transcript that cannot be read, and so cannot be searched for secrets.";
  const inText = (text: string): boolean => redact(text).kinds.length > 0;
  const inBytes = (part: Buffer): boolean => secretsInFile(redact, part).length > 0;
  // What is not a sound turn is searched as the bytes that it is.
  const inFrame = (frame: SessionFrame): boolean => {
    const turn = parseTurn(frame);
    return turn ? inText(turn.content ?? "") : inBytes(frame.payload);
  };
  const isFound =
    inText(path) || (body?.kind === "frames" ? body.frames.some(inFrame) || inBytes(body.unread) : inBytes(bytes));
  return isFound ? "It holds a secret." : undefined;
}

/** Why a file must stay where it is. Only one that Kedge redacted when it wrote it need not be searched for secrets. */
export function obstacleToCarrying(root: string, path: string, redact: Redactor | undefined): string | undefined {
  const fault = faultInName(path);
  if (fault) return fault;
  if (path.startsWith("audit/") && isLeftByOthers(path)) return "Another program left it beside the ledger.";
  const stats = lstatSync(join(root, path));
  if (!stats.isFile()) return "It is a link, or is not a plain file.";
  if (isSegment(path)) return undefined;
  if (stats.size > LIMITS.archiveFileBytes) return `It is over the limit of ${LIMITS.archiveFileBytes / 2 ** 20} MiB.`;
  if (!redact || isLedgerFile(path)) return undefined;
  return secretObstacle(redact, path, readFileSync(join(root, path)));
}
