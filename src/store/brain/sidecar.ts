import { KedgeError } from "../../model/errors.ts";
import { type Sidecar, sidecarSchema } from "../../model/schemas/memory.ts";
import { validate } from "../../model/schemas/validate.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { IRREGULAR, readStoreFile } from "../write/store-files.ts";

const SUFFIX = ".meta.json";

/** The metadata, or a sentence that says why it cannot be trusted. */
type CheckedSidecar = { meta: Sidecar; fault?: undefined } | { meta?: undefined; fault: string };

export const isSidecar = (path: string): boolean => path.endsWith(`.md${SUFFIX}`);
export const sidecarOf = (path: string): string => `${path}${SUFFIX}`;
export const describedBy = (sidecar: string): string => sidecar.slice(0, -SUFFIX.length);

/** `bodyHash` is that of the whole of the Markdown file that the sidecar describes. */
export function parseSidecar(bytes: Buffer, bodyHash: string): CheckedSidecar {
  try {
    const meta = validate(sidecarSchema, JSON.parse(new TextDecoder().decode(bytes)));
    if (meta.extra.body_hash === bodyHash) return { meta };
    return { fault: 'Its "extra.body_hash" is not the SHA-256 of the file that it describes.' };
  } catch (cause) {
    if (cause instanceof KedgeError) return { fault: cause.message };
    // The parser's own message quotes the file.
    if (cause instanceof SyntaxError) return { fault: "It is not valid JSON in UTF-8." };
    throw cause;
  }
}

/** Checks the sidecar at `path`, relative to the root, against its Markdown file as both are on disk. */
export function checkSidecar(root: string, path: string): CheckedSidecar {
  const bytes = readStoreFile(root, path);
  if (!bytes || bytes === IRREGULAR) return { fault: "It is not a readable, plain file." };
  const body = readStoreFile(root, describedBy(path));
  if (!body || body === IRREGULAR) return { fault: "The file that it describes is missing, or is not a plain file." };
  return parseSidecar(bytes, sha256Hex(body));
}
