// Takes apart what a hook gave the model.

const FENCE = /<kedge-memory>(.*?)<\/kedge-memory>/gs;
const LABEL = /^- \[\S+ (\w+)[^\]]*\] /;
const MEMORY_ID = /\bmem-[a-z2-7]{10}\b/g;
const LEFT_OFF = /Where work left off|The last edit before that/;

export const isItem = (line) => line.startsWith("- ");

function kindOf(line) {
  const kind = line.match(LABEL)?.[1];
  if (LEFT_OFF.test(line)) return "left off";
  return kind ? ({ rule: "rule", preference: "rule", fix: "fix" }[kind] ?? "other") : "command";
}

/** Without what differs from run to run. */
export const stableText = (line) => line.replace(LABEL, "").replace(/^- /, "").replace(MEMORY_ID, "ID");

/** `request` is the line that asks the agent to save, if there is one. */
export function parseContext(context = "") {
  const inside = [...context.matchAll(FENCE)].flatMap(([, text]) => text.split("\n"));
  const outside = context.replace(FENCE, "").split("\n");
  return {
    lines: [
      ...outside.filter(isItem).map((line) => ({ kind: "rule", text: stableText(line) })),
      ...inside.filter(isItem).map((line) => ({ kind: kindOf(line), text: stableText(line) })),
    ],
    request: outside.find((line) => !isItem(line) && /\bremember\b/.test(line)),
  };
}

const TOOL_OR_PROMPT = ["prompt", "command", "outside tool"];

export const requestOf = ({ kind, context }) => TOOL_OR_PROMPT.includes(kind) && parseContext(context).request;

export const linesOf = ({ context }) => parseContext(context).lines;

export const fixesOf = (event) => (event.kind === "command" ? linesOf(event).filter(({ kind }) => kind === "fix") : []);
