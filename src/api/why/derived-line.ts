// Explains the lines of a briefing that no memory holds: working commands, and false lines of instruction files.
import { comparable } from "../../model/text.ts";
import { type Judgement, judged, step } from "./answer.ts";
import type { Trial } from "./trial.ts";

const COUNT = / \(worked in \d+ sessions\)/g;
const SHORTEST = 8;

const COMMANDS =
  "A command is briefed while it keeps working, is run in enough recent sessions, and is in no instruction file that the client loads.";

export function derivedLine(
  { briefing }: Trial,
  text: string,
): { kind: string; line: string; judgement: Judgement } | undefined {
  const asked = comparable(text.replace(COUNT, "").replace(/^- /, ""));
  const isAsked = (line: string): boolean =>
    !briefing.told.some((told) => told.line === line) && comparable(line.replace(COUNT, "")).includes(asked);
  const line = asked.length >= SHORTEST ? briefing.data.find(isAsked) : undefined;
  if (line?.includes(", out of date] ")) {
    const reason =
      "The client loads that line, and it is no longer true. Each session is told so until you correct it.";
    return {
      kind: "false line",
      line,
      judgement: judged("briefed", reason, step("to see it", "check --instructions")),
    };
  }
  const own = step("to give your own", "remember --pin TEXT");
  if (line?.match(COUNT)) return { kind: "command", line, judgement: judged("briefed", COMMANDS, own) };
  if (!text.match(COUNT)) return undefined;
  return {
    kind: "command",
    line: text,
    judgement: judged("out_of_scope", `It is no longer briefed. ${COMMANDS}`, own),
  };
}
