import { unlessSystemError } from "../../../model/errors.ts";
import { MAX_RECORD_BYTES } from "./collector.ts";
import { readHead } from "./log-files.ts";

/** For clients whose log only names the file that holds an approved plan. Undefined if it has gone or cannot be read. */
export function planInFile(path: string): string | undefined {
  return path.endsWith(".md") ? unlessSystemError(() => readHead(path, MAX_RECORD_BYTES)) : undefined;
}
