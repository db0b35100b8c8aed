import { setImmediate } from "node:timers/promises";

const BETWEEN_PAUSES = 500;

/** Lets the process's other work, writes included, go on. */
export async function* atLeisure<Value>(values: Iterable<Value>): AsyncGenerator<Value> {
  let count = 0;
  for (const value of values) {
    if (++count % BETWEEN_PAUSES === 0) await setImmediate();
    yield value;
  }
}

export function groupBy<Value>(values: Iterable<Value>, keyOf: (value: Value) => string | undefined): Value[][] {
  const groups = new Map<string, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    if (key !== undefined) groups.get(key)?.push(value) ?? groups.set(key, [value]);
  }
  return [...groups.values()];
}
