import { sentenceKeys, statementKey } from "./statements.ts";

/** The files that make a statement. */
type FilesSaying = (statement: string) => string[];

/** The first file that says everything that `text` says. */
export function repeatedFile(text: string, filesSaying: FilesSaying): string | undefined {
  const [whole] = filesSaying(statementKey(text));
  if (whole) return whole;
  let files: string[] | undefined;
  for (const key of sentenceKeys(text)) {
    files = filesSaying(key).filter((file) => files?.includes(file) ?? true);
    if (files.length === 0) break;
  }
  return files?.[0];
}
