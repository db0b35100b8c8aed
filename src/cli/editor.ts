import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { removeTree } from "../platform/os/held-files.ts";
import { withPathAlone } from "../platform/os/programs.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";
import { decodeInput } from "./options.ts";

/** Lets the user change `text` in their editor, and hands the result to `save`. If that fails, the draft is kept. */
export async function editInEditor<Result>(
  text: string,
  env: NodeJS.ProcessEnv,
  save: (edited: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "kedge-"));
  const file = join(folder, "memory.md");
  writeFileSync(file, `${text}\n`);
  // The variable may hold arguments, so a shell reads it; the path reaches that shell only as a variable.
  const [editor, path] = IS_WINDOWS ? ["notepad", '"%KEDGE_DRAFT%"'] : ["vi", '"$KEDGE_DRAFT"'];
  const command = `${env.VISUAL || env.EDITOR || editor} ${path}`;
  const { status } = spawnSync(command, {
    shell: true,
    stdio: "inherit",
    env: { ...withPathAlone(env), KEDGE_DRAFT: file },
  });
  try {
    if (status !== 0)
      throw new KedgeError("INVALID_INPUT", "The editor did not finish, so nothing was saved.", "Check $EDITOR.");
    const result = await save(decodeInput(readFileSync(file)));
    removeTree(folder);
    return result;
  } catch (cause) {
    const { code, message, remedy } = toKedgeError(cause);
    throw new KedgeError(code, message, `${remedy} Your draft is in ${file}.`, { cause });
  }
}
