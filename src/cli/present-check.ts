// Formats a check of memories: for a terminal, for a pull request's comment, and as GitHub annotations.
import type { Checked, MemoryVerdict } from "../api/memories/check.ts";
import { problemText } from "../api/published/status.ts";
import { oneLine, plural } from "../model/text.ts";
import { lines, markdownCell } from "./present.ts";
import { annotation, plainLogLine } from "./present-instructions.ts";

const ORDER = ["stale", "drifted", "unknown"];
const NEXT_STEP = "If one is still true, run `kedge confirm ID`. If not, `kedge remember TEXT --supersedes ID`.";

const NEXT_IN_FILE = "Correct or delete the file, or put <!-- kedge-ignore --> on a line that is right as it is.";

/** Under `--diff`, a published memory whose code has moved is listed too, since the change can correct its file. */
export const falseOnes = ({ verdicts }: Checked, isDiff: boolean): MemoryVerdict[] =>
  verdicts.filter(({ freshness }) => isDiff || freshness === "stale");

export const faultsOf = ({ problems }: Checked) => problems.filter(({ severity }) => severity !== "warning");

const nextSteps = (verdicts: MemoryVerdict[]): string[] => [
  ...new Set(verdicts.map(({ file }) => (file ? NEXT_IN_FILE : NEXT_STEP))),
];

const placeOf = ({ id, file, line }: MemoryVerdict): string => (file ? oneLine(`${file}:${line}`) : id);

const needingAttention = ({ verdicts }: Checked): MemoryVerdict[] =>
  ORDER.flatMap((wanted) => verdicts.filter(({ freshness }) => freshness === wanted));

const SHOWN_UNCHECKED = 20;
const memoriesText = (count: number): string => plural(count, "memory", "memories");

function summary(result: Checked, isDiff: boolean): string {
  const files = new Set(faultsOf(result).map(({ file }) => file)).size;
  const faults = `${plural(files, "published file is", "published files are")} malformed or ${files === 1 ? "holds" : "hold"} a secret.`;
  if (files === 0) return verdictSummary(result, isDiff);
  return result.verdicts.length + result.unchecked.length > 0 ? `${faults} ${verdictSummary(result, isDiff)}` : faults;
}

function verdictSummary({ counts, verdicts, memories, anchored, unchecked }: Checked, isDiff: boolean): string {
  const left = unchecked.filter(({ id }) => id !== null).length;
  const failure =
    left > 0 ? `${memoriesText(left)} of ${memories} could not be checked.` : "The store cannot be relied on.";
  const tally = Object.entries(counts).flatMap(([freshness, count]) => (count > 0 ? `${count} ${freshness}` : []));
  const found = isDiff
    ? verdicts.length > 0 && `This change makes ${memoriesText(verdicts.length)} stale.`
    : verdicts.length > 0 && `${memoriesText(verdicts.length)}: ${tally.join(", ")}.`;
  if (unchecked.length > 0) return `The check is incomplete. ${failure} ${found || ""}`.trimEnd();
  if (memories === 0) return "There are no memories, so there was nothing to check.";
  if (anchored === 0 && counts.stale === 0)
    return `${found || ""} No memory is tied to code, so there was nothing to check.`.trimStart();
  return found || "This change makes no memory stale.";
}

function uncheckedLines({ unchecked }: Checked): string[] {
  const shown = unchecked.slice(0, SHOWN_UNCHECKED).map(({ message, remedy }) => oneLine(`${message} ${remedy}`));
  return unchecked.length > shown.length ? [...shown, `And ${unchecked.length - shown.length} more.`] : shown;
}

function asText(result: Checked, isDiff: boolean): string {
  const blocks = needingAttention(result).map((verdict) => {
    const { id, freshness, title = "", reason, file } = verdict;
    return lines(
      `${freshness.padEnd(7)}  ${id}  ${title}`,
      `         ${file ? `${placeOf(verdict)}: ` : ""}${oneLine(reason ?? "")}`,
    );
  });
  blocks.push(...result.problems.map((problem) => oneLine(problemText(problem))));
  return lines(
    ...blocks,
    blocks.length > 0 && "",
    summary(result, isDiff),
    ...uncheckedLines(result).map((line) => `Not checked: ${line}`),
    ...nextSteps(falseOnes(result, isDiff)),
  );
}

function asMarkdown(result: Checked, isDiff: boolean): string {
  const verdicts = needingAttention(result);
  const rows = verdicts.map((verdict) => {
    const { id, freshness, title = "", reason, file } = verdict;
    return `| ${file ? markdownCell(placeOf(verdict)) : `\`${id}\``} | ${markdownCell(title)} | ${freshness} | ${markdownCell(reason ?? "")} |`;
  });
  const notes = [
    ...result.problems.map((problem) => `- ${markdownCell(problemText(problem))}`),
    ...uncheckedLines(result).map((line) => `- Not checked: ${markdownCell(line)}`),
  ];
  const heading = lines(`**Kedge:** ${summary(result, isDiff)}`, notes.length > 0 && "", ...notes);
  const steps = nextSteps(verdicts).map((step) => step.replace("<!-- kedge-ignore -->", "`$&`"));
  return rows.length > 0
    ? lines(heading, "", "| Id | Memory | Verdict | Why |", "|---|---|---|---|", ...rows, "", ...steps)
    : heading;
}

function asAnnotations(result: Checked, isDiff: boolean): string {
  const failing = falseOnes(result, isDiff);
  return lines(
    ...needingAttention(result).map((verdict) => {
      const { id, file, line, freshness, reason } = verdict;
      const message = file ? `${reason}` : `${id}: ${reason}`;
      return annotation(failing.includes(verdict) ? "error" : "warning", message, {
        file,
        line,
        title: `Memory is ${freshness}`,
      });
    }),
    ...result.problems.map(({ file, line, severity, message, remedy }) =>
      annotation(severity === "warning" ? "warning" : "error", `${message} ${remedy}`, {
        file,
        line,
        title: "Published memory",
      }),
    ),
    ...uncheckedLines(result).map((line) => annotation("error", `Not checked: ${line}`)),
    plainLogLine(summary(result, isDiff)),
    ...nextSteps(failing),
  );
}

export const CHECK_FORMATS = { text: asText, markdown: asMarkdown, github: asAnnotations };
