import type { HookEvent } from "../../../model/hook-event.ts";
import type { ClientName } from "../../names.ts";

/** A client's hook payload, of which nothing is known yet. */
export type Payload = Record<string, unknown>;

/** Translates one client's hook protocol. It holds no rules of its own. */
export interface ClientHooks {
  name: ClientName;
  /** True if the client's logs are rows with times, and not files that grow. */
  isTimed?: boolean;
  /** How much context the client passes on from one hook, where that is more than most clients do. */
  contextBytes?: number;
  /** Returns undefined for an event that Kedge has no use for; throws on a payload that it cannot read. */
  parse(payload: Payload, env?: NodeJS.ProcessEnv): HookEvent | undefined;
  /** The payload of a hook that the client sent to the MCP server. Undefined if the client says that its model called. */
  fromServerCall?(input: Payload, meta: Payload): Payload | undefined;
  /** Whether the client has lately shown its user that Kedge's server missed a hook. Given where it needs no consent to new hooks. */
  hasShownFailure?(sessionLog: string): boolean;
  /** Whether the client says that a program started the session. Asked at its start, its prompts and its turns' ends. */
  isUnattended?(payload: Payload, env: NodeJS.ProcessEnv): boolean;
  /** What the user has lately typed that fired no hook, oldest first. Asked at every tool call, so it must be cheap. */
  typedMidTurn?(sessionLog: string): string[];
  /** For a client that writes its log late: waits a moment, until that holds the turn whose end the payload tells of. */
  awaitLog?(sessionLog: string, payload: Payload): void;
  /** The approved plan that a session began with, where the client fires no prompt hook for one. */
  openingPlan?(sessionLog: string): string | undefined;
  /** The stdout that puts `context` before the model. */
  render(context: string, payload: Payload): string;
  /** The stdout that stops a tool call, shows the model `reason`, and shows the user `message` if the client can. */
  renderStop(reason: string, message: string): string;
  /** As `render`, with a message for the user, where the client shows one. The context may be empty. */
  renderWarning?(warning: string, context: string, payload: Payload): string;
}
