// The entry of the bundle for hooks that capture. Capture's code would double what every other hook has to load.

import * as capturing from "./capturing.ts";
import type { HookCall } from "./gate.ts";
import type { Outcome } from "./run.ts";
import { runHook as run } from "./run-command.ts";

export { projectsVisited } from "../capture/boundaries/visited.ts";

export const runHook = (call: HookCall): Promise<Outcome> => run(call, capturing);
