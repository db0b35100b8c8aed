// Takes apart what a hook gave the model.

const FENCE = /<kedge-memory>(.*?)<\/kedge-memory>/gs;
const LABEL = /^- \[\S+ (\w+)[^\]]*\] /;
const MEMORY_ID = /\bmem-[a-z2-7]{10}\b/g;
const LEFT_OFF = /Where work left off|The last edit before that/;
const RULES_HEADING = /^The user's standing rules/;
const DECISION = /`decision`/;

export const isItem = (line) => line.startsWith("- ");

/** By the second word of a label, where that is not the kind itself. */
const KINDS = { as: "rule", its: "rule", shown: "retraction", out: "false instruction" };

function kindOf(line) {
  if (LEFT_OFF.test(line)) return "left off";
  const word = line.match(LABEL)?.[1] ?? "command";
  return KINDS[word] ?? word;
}

/** Without what differs from run to run. */
export const stableText = (line) => line.replace(LABEL, "").replace(/^- /, "").replace(MEMORY_ID, "ID");

/**
 * `request` is the line that asks the agent to save a rule, and `decisionRequest` the one that asks for a decision.
 * `chars` counts all but the user's rules and their heading.
 */
export function parseContext(context = "") {
  const inside = [...context.matchAll(FENCE)].flatMap(([, text]) => text.split("\n"));
  const outside = context.replace(FENCE, "").split("\n");
  const items = [
    ...outside.filter(isItem).map((line) => ({ kind: "rule", line })),
    ...inside.filter(isItem).map((line) => ({ kind: kindOf(line), line })),
  ];
  const rules = new Set(items.filter(({ kind }) => kind === "rule").map(({ line }) => line));
  const requests = outside.filter((line) => !isItem(line) && /\bremember\b/.test(line));
  return {
    lines: items.map(({ kind, line }) => ({ kind, text: stableText(line) })),
    request: requests.find((line) => !DECISION.test(line)),
    decisionRequest: requests.find((line) => DECISION.test(line)),
    chars: context
      .split("\n")
      .filter((line) => !rules.has(line) && !RULES_HEADING.test(line))
      .join("\n").length,
  };
}

const TOOL_OR_PROMPT = ["prompt", "command", "outside tool", "file", "plan"];

export const requestOf = ({ kind, context }) => TOOL_OR_PROMPT.includes(kind) && parseContext(context).request;

export const linesOf = ({ context }) => parseContext(context).lines;

export const fixesOf = (event) => (event.kind === "command" ? linesOf(event).filter(({ kind }) => kind === "fix") : []);

export const OCCASIONS = ["prompt", "file", "error", "briefing"];

/** A command that prints a file opens it too, so at a tool only a fix is owed to an error. */
function occasionOf(event, { kind }) {
  if (event.kind === "start") return "briefing";
  if (event.kind === "prompt") return "prompt";
  return event.kind === "command" && kind === "fix" ? "error" : "file";
}

/** The lines beyond the user's rules, each with its `occasion`. */
export const injectionsOf = (event) =>
  linesOf(event)
    .filter(({ kind }) => kind !== "rule")
    .map((line) => ({ ...line, occasion: occasionOf(event, line) }));
