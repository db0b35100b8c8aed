const CLEAR_LINE = "\r\x1b[K";

/** Runs `work` with a line of progress on the terminal, if there is one, and clears it afterwards. */
export async function withProgress<Result>(work: (show: (text: string) => void) => Promise<Result>): Promise<Result> {
  const show = (text: string): void => void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  return work(show).finally(() => show(""));
}
