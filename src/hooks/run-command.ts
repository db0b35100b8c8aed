// The entry of the bundle for a hook that has a process of its own.
import { writeFileSync } from "node:fs";
import type * as capturing from "./capturing.ts";
import type { HookCall } from "./gate.ts";
import { closeStore, openStore, type Route } from "./route.ts";
import { type Outcome, runHook as run } from "./run.ts";

const AS_COMMAND: Route = {
  open: openStore,
  release: closeStore,
  print: (output) => writeFileSync(1, output),
};

export const runHook = (call: HookCall, capture?: typeof capturing): Promise<Outcome> => run(call, AS_COMMAND, capture);
