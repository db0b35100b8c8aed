import { claudeSession } from "../capture/session.js";

export const start = (source = "startup", more = {}) => ({ hook_event_name: "SessionStart", source, ...more });
export const prompt = (text, more = {}) => ({ hook_event_name: "UserPromptSubmit", prompt: text, ...more });

export const idsIn = (context) => [...context.matchAll(/^- \[(mem-\w+)/gm)].map(([, id]) => id);

export function importMemories(sandbox, memories) {
  const input = memories.map((memory) => JSON.stringify(memory)).join("\n");
  return sandbox.json(["import", "-"], { input });
}

/** Has an earlier session cite these memories, which earns them a place in the briefing. */
export const cite = (box, ...ids) => claudeSession(box, "earlier").turn("ok", `See ${ids.join(" and ")}.`);
