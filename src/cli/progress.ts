import type { OnProgress, Progress } from "../model/progress.ts";

const CLEAR_LINE = "\r\x1b[K";

function progressText({ step, done, total }: Progress): string {
  if (total > 0) return `${step}: ${Math.min(100, Math.floor((100 * done) / total))}%`;
  return done > 0 ? `${step}: ${done}` : `${step}…`;
}

/** Runs `work` with a line of progress on the terminal, if there is one, and clears it afterwards. */
export async function withProgress<Result>(
  work: (onProgress: NonNullable<OnProgress>, clear: () => void) => Promise<Result>,
): Promise<Result> {
  const show = (text: string): void => void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  const clear = (): void => show("");
  return work((progress) => show(progressText(progress)), clear).finally(clear);
}
