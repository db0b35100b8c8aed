import { existsSync } from "node:fs";
import { join } from "node:path";
import { INSTRUCTION_FILES } from "../../clients/instruction-files.ts";
import { readHead } from "../../clients/shared/session-log/log-files.ts";
import { type CanonFile, loadingOf } from "../../code/canon/loading.ts";
import { unlessSystemError } from "../../model/errors.ts";

const FILE_BYTES = 256 * 1024;

/** `npm test` and `npm run test` are one command. */
const wordsOf = (text: string): string =>
  ` ${text.replace(/[^\w@./:=-]+|[.:](?![\w/])/g, " ").replace(/ +(?:run +)?/g, " ")} `;

/** The client cannot have read a file that Kedge cannot. */
const read = (file: string): string => unlessSystemError(() => readHead(file, FILE_BYTES)) ?? "";

/** A test of whether the instruction files that this client has loaded name a command. */
export function namedInInstructions(client: string, top: string, canon: CanonFile[]): (command: string) => boolean {
  // Clients load these files whether or not they are committed, and before any refresh has listed them.
  const usual = INSTRUCTION_FILES.map((path) => ({ path, isConditional: false, imports: [] }));
  const { loaded } = loadingOf(client, [...canon, ...usual], (path) => existsSync(join(top, path)));
  const text = wordsOf([...new Set(loaded)].map((path) => read(join(top, path))).join("\n"));
  return (command) => text.includes(wordsOf(command).replace(/ +/g, " "));
}
