import { parseTime } from "../model/dates.ts";
import { LIMITS } from "../model/limits.ts";
import { shorten } from "../model/text.ts";
import { Bars } from "../store/erasure/bars.ts";
import type { Storage } from "../store/storage.ts";
import type { NewTurn } from "../store/transcripts/turns.ts";
import { isAllowed } from "./denied.ts";
import type { SessionEvent } from "./events.ts";

/** A character takes up to three bytes. */
const TURN_CHARS = Math.floor(LIMITS.turnBytes / 3);

function speechOf(event: SessionEvent): Pick<NewTurn, "role" | "content"> | undefined {
  if (event.type === "prompt") return { role: "user", content: event.text };
  if (event.type === "reply") return { role: "assistant", content: event.text };
  if (event.type === "command") return { role: "tool", content: `$ ${event.command.text}\n${event.command.output}` };
  return event.type === "edit" ? { role: "tool", content: `Edited ${event.path}` } : undefined;
}

/** Events as a transcript keeps them. None, unless the owner has asked for transcripts. */
export function turnsOf(storage: Storage, events: SessionEvent[]): NewTurn[] {
  if (storage.settings.transcripts === "off") return [];
  const bars = new Bars(storage);
  return events.flatMap((event) => {
    const words = speechOf(event);
    if (!words) return [];
    const said = isAllowed(storage, words.content) ? words.content : "[left out by the denylist]";
    const { text, kinds } = storage.redact(said.toWellFormed());
    const atMs = parseTime(event.at ?? "") ?? Date.now();
    return { role: words.role, content: shorten(bars.blank(text), TURN_CHARS), atMs, isRedacted: kinds.length > 0 };
  });
}
