// Brings the published memories up to date for a call of the library's.
import { isCorruptDatabase, systemCode, toKedgeError, unlessSystemError } from "../../model/errors.ts";
import { anchorPublished } from "../../recall/published/anchor.ts";
import { updatePublished } from "../../recall/published/update.ts";
import { removeState } from "../../store/home/index.ts";
import type { Environment } from "../locate.ts";
import type { Request } from "../request.ts";

/** How long a listing waits for new memories' claims to be read. A refresh reads the rest. */
export const CLAIMS_MS = 1500;

/** A git or a disk that fails must not cost the store's own memories, and `status` shows the log. */
function leftAsItWas({ engine }: Request, error: unknown): void {
  if (!systemCode(error) || isCorruptDatabase(error)) throw error;
  const { message, remedy } = toKedgeError(error);
  if (!engine.isReadOnly) engine.log.error(`The published memories were not brought up to date. ${message} ${remedy}`);
}

/** For use inside a read. */
export function catchUpOnPublished(request: Request, { code, project }: Environment): void {
  const { engine } = request;
  if (!code?.hasGit) return;
  try {
    const before = engine.catalog.version();
    updatePublished(engine, project);
    const hasChanged = !engine.isReadOnly && engine.catalog.version() !== before;
    if (hasChanged) unlessSystemError(() => removeState(engine.storePaths, "checks"));
  } catch (error) {
    leftAsItWas(request, error);
  }
}

/** Reads the claims of the `wanted` memories, or of all until `deadline`. Returns whether none of those is left. */
export async function readClaims(request: Request, deadline: number, wanted?: number[]): Promise<boolean> {
  try {
    return (await anchorPublished(request.engine, request.workspace, deadline, wanted)) === 0;
  } catch (error) {
    leftAsItWas(request, error);
    return false;
  }
}
