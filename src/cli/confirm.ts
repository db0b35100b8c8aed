import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { KedgeError } from "../model/errors.ts";
import { visible } from "../model/text.ts";
import type { Invocation } from "./invocation.ts";

/** Shows `text` and asks. Without a terminal the answer is no. */
export async function isConfirmed(run: Invocation, text: string, question: string): Promise<boolean> {
  if (!run.isInteractive) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  process.stdout.write(`${visible(text)}\n`);
  // Ctrl+D and Ctrl+C reject the question.
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "no");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function confirmPurge(run: Invocation, whatWouldGo: string): Promise<void> {
  if (await isConfirmed(run, whatWouldGo, "This cannot be undone. Purge it?")) return;
  const remedy = "Add --yes to confirm it, or --dry-run to see what would go.";
  throw new KedgeError("NOT_ACCEPTED", "A purge cannot be undone, and was not confirmed. Nothing was erased.", remedy);
}

/** Asks without showing what is typed. Without a terminal the answer is empty. */
export async function askSecret(run: Invocation, question: string): Promise<string> {
  if (!run.isInteractive) return "";
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: unseen, terminal: true });
  process.stdout.write(question);
  const answer = await terminal.question("").catch(() => "");
  terminal.close();
  process.stdout.write("\n");
  return answer;
}
