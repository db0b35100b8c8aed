import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Acl, aclSchemas } from "../model/acl.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { validate } from "../model/validate.ts";
import { isNestedTooDeep } from "../model/yaml-depth.ts";
import { findStoreFile, IRREGULAR } from "./files.ts";

export const ACL_FILE = "STORE.yaml";

/** The rules, or a sentence that says why the file cannot be used. */
export type AclFile = { acl: Acl; fault?: undefined } | { acl?: undefined; fault: string };

const QUOTE_GLOBS = 'Put a glob that starts with * in quotes, as in actor: "*".';

/** By the parser's code, because its own messages quote the file. */
const YAML_HINTS: Record<string, string> = {
  BAD_ALIAS: QUOTE_GLOBS,
  TAB_AS_INDENT: "Indent with spaces, not tabs.",
  DUPLICATE_KEY: "A key appears twice.",
  MULTIPLE_DOCS: "It holds more than one document.",
};

function parseAcl(text: string): AclFile {
  // Loaded here, because it takes as long as starting Node, and most stores have no rules.
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  const source = text.replace(/\r\n?/g, "\n");
  if (isNestedTooDeep(yaml, source)) return { fault: "It is nested too deep." };
  // Every value is text, so that an actor named 007 or null is not taken for something else.
  const document = yaml.parseDocument(source, { schema: "failsafe", logLevel: "error" });
  const [error] = document.errors;
  if (error) {
    const hint = YAML_HINTS[error.code] ?? "Check its indentation and quotes.";
    return { fault: `It is not valid YAML at line ${error.linePos?.[0].line}. ${hint}` };
  }
  if (!yaml.isMap(document.contents)) return { fault: 'It must be a mapping with "store_id" and "acl".' };
  try {
    return { acl: validate(aclSchemas().acl, document.toJS()) };
  } catch (cause) {
    if (cause instanceof KedgeError) return { fault: cause.message };
    if (cause instanceof ReferenceError) return { fault: `It has an alias that cannot be resolved. ${QUOTE_GLOBS}` };
    throw cause;
  }
}

/** Reads the STORE.yaml at `path`, relative to the root. Undefined if there is none. */
export function readAclFile(root: string, path: string): AclFile | undefined {
  const bytes = findStoreFile(root, path);
  if (bytes === undefined) return undefined;
  if (bytes === IRREGULAR && !existsSync(join(root, dirname(path), "/"))) return undefined;
  if (bytes === IRREGULAR || bytes.length > LIMITS.aclFileBytes) {
    return { fault: `It is not a readable, plain file of at most ${LIMITS.aclFileBytes / 1024} KiB.` };
  }
  return isUtf8(bytes) ? parseAcl(new TextDecoder().decode(bytes)) : { fault: "It is not saved as UTF-8." };
}
