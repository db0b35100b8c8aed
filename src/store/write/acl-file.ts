import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Acl, aclSchemas } from "../../model/acl.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { validate } from "../../model/schemas/validate.ts";
import { decodeLines } from "../../platform/text.ts";
import { isMapping, parseYaml, type YamlFault } from "../../platform/yaml.ts";
import { findStoreFile, IRREGULAR } from "./store-files.ts";

export const ACL_FILE = "STORE.yaml";

/** The rules, or a sentence that says why the file cannot be used. */
export type AclFile = { acl: Acl; fault?: undefined } | { acl?: undefined; fault: string };

const QUOTE_GLOBS = 'Put a glob that starts with * in quotes, as in actor: "*".';

const YAML_HINTS: Record<string, string> = {
  BAD_ALIAS: QUOTE_GLOBS,
  TAB_AS_INDENT: "Indent with spaces, not tabs.",
  DUPLICATE_KEY: "A key appears twice.",
  MULTIPLE_DOCS: "It holds more than one document.",
};

function describeFault({ code, line }: YamlFault): string {
  if (code === "TOO_DEEP") return "It is nested too deep.";
  if (code === "UNRESOLVED") return `It has an alias that cannot be resolved. ${QUOTE_GLOBS}`;
  return `It is not valid YAML at line ${line}. ${YAML_HINTS[code] ?? "Check its indentation and quotes."}`;
}

function parseAcl(text: string): AclFile {
  // Every value is text, so that an actor named 007 or null is not taken for something else.
  const { value, fault } = parseYaml(text, { schema: "failsafe" });
  if (fault) return { fault: describeFault(fault) };
  if (!isMapping(value)) return { fault: 'It must be a mapping with "store_id" and "acl".' };
  try {
    return { acl: validate(aclSchemas().acl, value) };
  } catch (cause) {
    if (cause instanceof KedgeError) return { fault: cause.message };
    throw cause;
  }
}

/** Reads the STORE.yaml at `path`, relative to the root. Undefined if there is none. */
export function readAclFile(root: string, path: string): AclFile | undefined {
  const bytes = findStoreFile(root, path);
  if (bytes === undefined) return undefined;
  if (bytes === IRREGULAR && !existsSync(join(root, dirname(path), "/"))) return undefined;
  // Throws where the folder cannot be entered, which is no fault of a file that may not even be there.
  if (bytes === IRREGULAR) lstatSync(join(root, path));
  if (bytes === IRREGULAR || bytes.length > LIMITS.aclFileBytes) {
    return { fault: `It is not a readable, plain file of at most ${LIMITS.aclFileBytes / 1024} KiB.` };
  }
  const text = decodeLines(bytes);
  return text === undefined ? { fault: "It is not saved as UTF-8." } : parseAcl(text);
}
