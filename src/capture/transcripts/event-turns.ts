import { parseTime } from "../../model/dates.ts";
import { LIMITS } from "../../model/limits.ts";
import type { SessionEvent } from "../../model/session-event.ts";
import { shorten } from "../../model/text.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import type { NewTurn } from "../../store/transcripts/index.ts";
import { isAllowed } from "../extract/denied.ts";

/** A character takes up to three bytes. */
const TURN_CHARS = Math.floor(LIMITS.turnBytes / 3);

function speechOf(event: SessionEvent): Pick<NewTurn, "role" | "content"> | undefined {
  if (event.type === "prompt") return { role: "user", content: event.text };
  if (event.type === "answer") return { role: "user", content: `> ${event.question}\n${event.answer}` };
  if (event.type === "reply" || event.type === "plan") return { role: "assistant", content: event.text };
  if (event.type === "command") return { role: "tool", content: `$ ${event.command.text}\n${event.command.output}` };
  return event.type === "edit" ? { role: "tool", content: `Edited ${event.path}` } : undefined;
}

/** Events as a transcript keeps them. None, unless the owner has asked for transcripts. */
export function turnsOf(engine: StoreEngine, events: SessionEvent[]): NewTurn[] {
  if (engine.settings.transcripts === "off") return [];
  const blocklist = new PurgeBlocklist(engine);
  return events.flatMap((event) => {
    const words = speechOf(event);
    if (!words) return [];
    const said = isAllowed(engine, words.content) ? words.content : "[left out by the denylist]";
    const { text, kinds } = engine.redact(said.toWellFormed());
    const atMs = parseTime(event.at ?? "") ?? Date.now();
    return {
      role: words.role,
      content: shorten(blocklist.blank(text), TURN_CHARS),
      atMs,
      isRedacted: kinds.length > 0,
    };
  });
}
