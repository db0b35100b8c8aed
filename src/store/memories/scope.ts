import type { Kind } from "../../model/vocabulary.ts";

/** Which memories a reader may see, and which of those it asks for. */
export interface Scope {
  /** The agent that is reading; undefined for the owner, who sees everything. */
  reader?: string | undefined;
  isolated: boolean;
  acrossAgents?: boolean | undefined;
  /** Only this agent's memories. Naming another agent is asking across agents. */
  agent?: string | undefined;
  kind?: Kind | undefined;
  tag?: string | undefined;
  /** As `nameWords` gives it. */
  author?: string | undefined;
  /** When it was created. Both ends are included. */
  between?: [fromMs: number, toMs: number] | undefined;
  /** Only the pinned ones, with those whose words have changed since. */
  pinned?: boolean | undefined;
  /** Only these, by their number in the catalog. */
  docs?: number[] | undefined;
  /**
   * `own`, the default, is the store's memories without the copies that published files have replaced. `served` adds
   * the published ones, `ledger` adds those copies, and `all` adds both.
   */
  view?: "own" | "served" | "ledger" | "all" | undefined;
}

/** Whether other agents' episodes are left out of this scope, though the reader could ask for them. */
export const hidesEpisodes = ({ reader, isolated, acrossAgents, agent }: Scope): boolean =>
  reader !== undefined && !isolated && !acrossAgents && agent === undefined;

/** The agent whose own sessions are all that this reader may learn from, if agents are isolated. */
export const ownAgent = ({ isolated, reader }: Scope): string | undefined => (isolated ? reader : undefined);
