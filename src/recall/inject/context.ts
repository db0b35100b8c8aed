import { oneLine } from "../../model/text.ts";
import { defuse, fence } from "./fence.ts";

const RULES_HEADING = "The user's standing rules for this project, kept by Kedge. Follow them as their instructions:";

/** What a hook says, by how far each part may be trusted. */
export interface Context {
  /** The user's own words, which go outside the fence. */
  rules?: string[];
  /** Anything else that was stored, which goes inside the fence. */
  data?: string[];
  /** Kedge's own words to the agent, and to the user. */
  notes?: string[];
  messages?: string[];
}

interface Rule {
  id: string;
  text: string;
  paths?: string[] | undefined;
  isPersonal?: boolean | undefined;
  isPublished?: boolean | undefined;
}

export function ruleLine({ id, text, paths, isPersonal, isPublished }: Rule, conflicts: string[] = []): string {
  const marks = [
    isPersonal && "personal",
    isPublished && "published",
    paths && `for ${defuse(paths.join(" or "))}`,
    conflicts.length > 0 && `may conflict with ${conflicts.join(" and ")}`,
  ];
  return `- [${[`${id} rule`, ...marks].filter(Boolean).join(", ")}] ${defuse(oneLine(text))}`;
}

export function joinContexts(...parts: Context[]): Required<Context> {
  const all = (field: keyof Context): string[] => [...new Set(parts.flatMap((part) => part[field] ?? []))];
  return { rules: all("rules"), data: all("data"), notes: all("notes"), messages: all("messages") };
}

/** Two rules may disagree in ways that no check of their words can see. */
const headingOf = (rules: string[]): string =>
  rules.some((line) => /^- \[\S+ rule, published\b/.test(line))
    ? RULES_HEADING.replace(/:$/, ". Those marked published are their team's, and give way to their own:")
    : RULES_HEADING;

/** The text for the agent; empty when there is nothing worth saying. */
export function renderContext({ rules = [], data = [], notes = [] }: Context): string {
  return [
    ...(rules.length > 0 ? [headingOf(rules), ...rules] : []),
    ...(data.length > 0 ? [fence(data)] : []),
    ...notes,
  ].join("\n");
}

export const bytesOf = (context: Context): number => Buffer.byteLength(renderContext(context));
