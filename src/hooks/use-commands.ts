// The entry of the bundle that a stop hook loads when its client keeps showing that the MCP server is not there.
import { switchToCommandHooks } from "../setup/clients.ts";
import type { HookCall } from "./gate.ts";

export function useCommands({ client, env, home, userHome }: HookCall): boolean {
  return switchToCommandHooks(client, { env, userHome, kedgeHome: home });
}
