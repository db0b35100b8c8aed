import { shellWord } from "../../model/text.ts";
import { IS_WINDOWS } from "./system.ts";

/** One word of a command that the user is told to type. cmd knows only double quotes, and PowerShell takes them too. */
export function typedWord(word: string): string {
  if (!IS_WINDOWS) return shellWord(word);
  return /^[\w:./\\-]+$/.test(word) ? word : `"${word}"`;
}
