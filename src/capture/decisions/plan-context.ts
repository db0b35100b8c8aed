import { oneLine, shorten } from "../../model/text.ts";
import { concludes, conclusionOf } from "../extract/conclusion.ts";

const TITLE_CHARS = 160;
const CONTEXT_CHARS = 700;

export interface PlanContext {
  title: string;
  why: string;
}

/** A plan says what it is for in its first section, and in any on the cause or the decision. The rest is steps. */
export function planContext(plan: string): PlanContext {
  const text = plan.replace(/```[\s\S]*?(?:```|$)/g, "");
  const title = /^# (.*)/m.exec(text);
  const sections = text.slice(title ? title.index + title[0].length : 0).split(/^(?=## )/m);
  const [first = "", ...rest] = sections.filter((section) => conclusionOf(section, CONTEXT_CHARS));
  const reasons = rest.filter((section) => concludes(section.split("\n", 1)[0] ?? ""));
  return {
    title: shorten(oneLine(title?.[1]?.replace(/^(?:\w+ )?plan: ?/i, "") ?? ""), TITLE_CHARS),
    why: conclusionOf([first, ...reasons].join("\n"), CONTEXT_CHARS),
  };
}
