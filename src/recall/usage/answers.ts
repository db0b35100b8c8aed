// Logs what each answer of a hook cost, for the week's figures. It keeps no text.
import { DAY_MS } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { HookEvent } from "../../model/hook-event.ts";
import type { StoreEngine } from "../../store/index.ts";
import { estimateTokens } from "../inject/budget.ts";

/** How long the logs of what hooks said go back. */
export const KEPT_MS = 30 * DAY_MS;

/** `text` is all that the agent is given. An answer that the client may drop is given again, and counted then. */
export function noteAnswer(engine: StoreEngine, event: HookEvent | undefined, text: string, isStop = false): void {
  if (!text || (event?.mayGoUnheard && !isStop)) return;
  // A figure is not worth failing a hook for.
  unlessSystemError(() =>
    engine.state.use((state) =>
      state.transaction(() => {
        state.run("INSERT INTO answers VALUES (?, ?, ?)", Date.now(), estimateTokens(text), Number(isStop));
        state.run("DELETE FROM answers WHERE at_ms < ?", Date.now() - KEPT_MS);
      }),
    ),
  );
}
