import type { SessionEvent } from "./events.ts";

const FETCHES = /\b(?:curl|wget)\s[^|;&]{0,500}?https?:\/\/(?!localhost\b|127\.|0\.0\.0\.0|\[::1\])/;

/** Whether an event brought in text that neither the user nor the project wrote. */
export function isOutside(event: SessionEvent): boolean {
  return event.type === "outside" || (event.type === "command" && FETCHES.test(event.command.text.slice(0, 4000)));
}
