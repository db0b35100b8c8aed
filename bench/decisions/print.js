// The results as text.
import { formatTable } from "../support/report.js";
import { chatText, policyShare } from "./measure.js";

const CHAT_ENDING_CHARS = 2400;

const percent = (share) => `${Math.round(100 * share)}%`;
const mean = (items, of) => items.reduce((sum, item) => sum + of(item), 0) / items.length;
const meanAndLargest = (results, of) => `${Math.round(mean(results, of))}; ${Math.round(Math.max(...results.map(of)))}`;
const bestText = ({ commit, chats }) => commit ?? chatText(chats.at(-1)).slice(-CHAT_ENDING_CHARS);

function ofAmended(results, field) {
  const amended = results.filter(({ amendment }) => amendment);
  return amended.length > 0
    ? `${amended.filter(({ amendment }) => amendment[field]).length} of ${amended.length}`
    : "-";
}

const linesFrom = (wanted) => (results) =>
  results.flatMap(({ lines }) => lines).filter(({ occasion, origin }) => occasion !== "briefing" && origin === wanted)
    .length;

const ROWS = {
  Tasks: ({ length }) => length,
  "Policy's words delivered, mean": (results) => percent(mean(results, ({ share }) => share)),
  "  with chance words of other lines": (results) => percent(mean(results, ({ anyShare }) => anyShare)),
  "  in the commit, or the chat's ending": (results) =>
    percent(mean(results, ({ task }) => policyShare(task, bestText(task)))),
  "Tokens a task: mean; largest": (results) => meanAndLargest(results, ({ tokens }) => tokens),
  "  without the briefing": (results) => meanAndLargest(results, (each) => each.tokens - each.briefingTokens),
  "Amendments delivered": (results) => ofAmended(results, "isDelivered"),
  "  before anything of the first chat": (results) => ofAmended(results, "isFirst"),
  "Lines from the right source": linesFrom("own"),
  "  from another topic": linesFrom("other topic"),
  "  from a decoy": linesFrom("decoy"),
  "  from other commits and files": linesFrom("repository"),
};

/** `columns` has the results of each source. */
export function resultsTable(title, columns) {
  const rows = Object.entries(ROWS).map(([name, cell]) => [name, ...Object.values(columns).map(cell).map(String)]);
  return formatTable([[title, ...Object.keys(columns)], ...rows]);
}

export function taskText(host, { task, lines, share, missed, tokens, amendment }) {
  return [
    `\n== ${task.id} as ${host}: ${percent(share)}, ${Math.round(tokens)} tokens`,
    `  REPORT ${task.bug_report}`,
    `  POLICY ${task.policy}`,
    ...lines.map(({ occasion, origin, line }) => `  ${occasion.toUpperCase()} (${origin}) ${line}`),
    `  MISSED ${missed.join(" ")}`,
    ...(amendment ? [`  AMENDMENT ${amendment.words.join(" ")}; missed: ${amendment.missed.join(" ")}`] : []),
  ].join("\n");
}
