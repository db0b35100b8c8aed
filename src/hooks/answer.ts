// What a hook prints: context for the model, and a warning for the user when the installation needs them.
import { writeFileSync } from "node:fs";
import { type KedgeError, systemCode } from "../model/errors.ts";
import type { HookEvent } from "../model/hook-event.ts";
import type { HookCall } from "./gate.ts";
import type { Host, Payload } from "./host.ts";

export const STAND_IN_WARNING =
  "Kedge or its Node has moved. Its hooks still work, but its MCP tools do not until you run `kedge init`.";

/** Other failures wait for `kedge status`. This one follows an upgrade of Node, when nobody thinks of asking Kedge. */
export function nodeWarning({ cause, message }: KedgeError): string | undefined {
  const isUnloadable = ["ERR_DLOPEN_FAILED", "MODULE_NOT_FOUND"].includes(systemCode(cause));
  // The remedy depends on whether the module suits the user's own Node, which only their shell can find out.
  return isUnloadable ? `Memory is off. ${message} Run \`kedge status\` for the remedy.` : undefined;
}

/** A warning is given only as a session starts. */
export function answer(call: HookCall, host: Host, event: HookEvent, context: string, warning?: string): void {
  const payload = call.payload as Payload;
  const warned = warning && event.kind === "session-start" && host.renderWarning?.(warning, context, payload);
  const output = warned || (context && host.render(context, payload));
  if (output) writeFileSync(1, output);
}
