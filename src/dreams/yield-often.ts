import { setImmediate } from "node:timers/promises";

const BETWEEN_PAUSES = 500;

/** Lets the process's other work, writes included, go on. */
export async function* yieldOften<Value>(values: Iterable<Value>): AsyncGenerator<Value> {
  let count = 0;
  for (const value of values) {
    if (++count % BETWEEN_PAUSES === 0) await setImmediate();
    yield value;
  }
}
