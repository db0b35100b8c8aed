// What the commands that keep a port open have in common.
import { InvalidArgumentError } from "commander";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}

/** A second signal ends the process at once. */
export function whenStopped(stop: () => Promise<void>): void {
  const once = (): Promise<void> => {
    for (const signal of STOP_SIGNALS) process.off(signal, once);
    return stop();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, once);
}
