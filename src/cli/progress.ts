import type { OnProgress } from "../transfer/progress.ts";

const CLEAR_LINE = "\r\x1b[K";

/** Runs `work` with a line of progress on the terminal, if there is one, and clears it afterwards. */
export async function withProgress<Result>(work: (show: (text: string) => void) => Promise<Result>): Promise<Result> {
  const show = (text: string): void => void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  return work(show).finally(() => show(""));
}

/** The same, for work that goes in named steps. */
export function withSteps<Result>(
  work: (onProgress: OnProgress, clear: () => void) => Promise<Result>,
): Promise<Result> {
  const share = (done: number, total: number): string =>
    total > 0 ? `: ${Math.min(100, Math.floor((100 * done) / total))}%` : "…";
  return withProgress((show) =>
    work(
      ({ step, done, total }) => show(step + share(done, total)),
      () => show(""),
    ),
  );
}
