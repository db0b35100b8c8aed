// The entry of the bundle that changes a client's hook entries. A hook seldom needs it, and it is large.
import { switchHookRoute } from "../setup/clients.ts";
import type { WhyCommands } from "../store/home/index.ts";
import type { HookCall } from "./gate.ts";

export const switchRoute = ({ client, env, home, userHome }: HookCall, why: WhyCommands | undefined): boolean =>
  switchHookRoute(client, { env, userHome, kedgeHome: home }, why);
