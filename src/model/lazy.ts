/** Calls `make` when its value is first wanted, and keeps that. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: [Value] | undefined;
  return () => {
    made ??= [make()];
    return made[0];
  };
}
