// What the user has yet to hear: of their rules, of the team's, and of what waits for their review.
import type { HookEvent } from "../../model/hook-event.ts";
import { takePublishedNews } from "../published/news.ts";
import { takeNotices } from "../rules/notices.ts";
import { takeWaitingNews } from "../rules/waiting.ts";
import type { InjectionTarget } from "./pack.ts";

/** Each line is given once. For use inside a read. */
export function newsForUser(target: InjectionTarget, event: HookEvent): string[] {
  const { engine, state, hasUser } = target;
  if (!hasUser) return [];
  // The hooks for files and commands are many, and the next prompt comes soon enough.
  const isRoutine = event.kind === "tool" && (event.files.length > 0 || event.command !== undefined);
  return [...takeNotices(engine, state), ...takePublishedNews(engine), ...(isRoutine ? [] : takeWaitingNews(target))];
}
