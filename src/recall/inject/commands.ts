// The briefing's lines on how to build, test and check the project.

import { ownAgent } from "../../store/memories/scope.ts";
import { namedInInstructions } from "../commands/instructions.ts";
import { type Purpose, recentRuns } from "../commands/runs.ts";
import { type WorkingCommand, workingCommands } from "../commands/working.ts";
import { readStamp } from "../repo-index/stamp.ts";
import { defuse } from "./fence.ts";
import type { InjectionTarget } from "./pack.ts";

const LABELS: Record<Purpose, string> = {
  build: "Build",
  test: "Test",
  lint: "Lint",
  format: "Format",
  typecheck: "Type-check",
  check: "Check",
  generate: "Generate code",
};

const described = ({ command, folder, sessions }: WorkingCommand): string =>
  `\`${command}\`${folder && ` in \`${folder}\``} (worked in ${sessions} sessions)`;

/** One line for each purpose, defused, to go inside the fence. */
export function commandLines({ engine, state, scope, top }: InjectionTarget): string[] {
  const { storePaths, settings } = engine;
  // The owner wants to see all that is captured before an agent does, and these lines pass through no inbox.
  if (settings.review === "all") return [];
  const working = workingCommands(recentRuns(state, ownAgent(scope)));
  if (working.size === 0) return [];
  const isNamed = namedInInstructions(scope.reader ?? "", top, readStamp(storePaths.root, settings)?.canon ?? []);
  const lines = Object.entries(LABELS).flatMap(([purpose, label]) => {
    const commands = working.get(purpose as Purpose)?.filter(({ stem }) => !isNamed(stem)) ?? [];
    return commands.length > 0 ? defuse(`- ${label}: ${commands.map(described).join("; ")}`) : [];
  });
  // The owner may have called something a secret since it was counted.
  return settings.redact.length > 0 ? lines.filter((line) => engine.redact(line).text === line) : lines;
}
