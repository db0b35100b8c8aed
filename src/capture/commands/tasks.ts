// Tells a project's routine tasks, such as its tests or its linter, from all other commands.

import { isAssignment, isFlag, isPath, programOf } from "../../model/shell.ts";
import type { Purpose } from "../../recall/commands/runs.ts";

/** Words in the name of a script, target, subcommand or tool. The first purpose that a name has counts. */
const PURPOSES: [Purpose, RegExp][] = [
  ["typecheck", /^(?:typecheck|types?|tsc|tsgo|mypy|pyright|basedpyright|ty|phpstan|psalm|srb|dialyzer)$/],
  ["format", /^(?:fmt|format|prettier|black|isort|gofmt|gofumpt|rustfmt|spotless|scalafmt|swiftformat|pint)$/],
  [
    "lint",
    /^(?:\w{0,12}lint|clippy|vet|flake8|rubocop|standardrb|detekt|checkstyle|credo|shellcheck|staticcheck|analyze)$/,
  ],
  ["test", /^(?:tests?|specs?|e2e|pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|pest|bats|ctest|nextest)$/],
  ["generate", /^(?:gen|generate|codegen)$/],
  ["build", /^(?:build|compile|assemble|package)$/],
  ["check", /^(?:check|verify|validate|precommit)$/],
];
/** Tools whose `check` subcommand means linting. */
const LINTERS = /^(?:ruff|biome)$/;

/** Programs that run a project's tasks, or run a tool in its environment. */
const RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|node|turbo|nx|ng|vite|make|just|task|mise|cargo|go|zig|swift|xcodebuild|dotnet|mvnw?|gradlew?|sbt|lein|bazel|cmake|meson|mix|rake|rails|bundle|ruby|composer|php|py|python[\d.]*|uv|poetry|pdm|hatch|pipenv|pixi|conda|flutter|dart|stack|cabal|dune|nix|playwright|ruff|biome|bash|sh|pwsh|powershell)$/;
/** Programs that run a tool, and may first fetch its package. */
const LAUNCHERS = /^(?:npx|bunx|pnpx|uvx)$/;
const INSTALLED_TOOL = /(?:bin|Scripts)\/[\w-]+(?:\.exe|\.cmd)?$/;
const IN_CONTAINER = /^(?:docker|podman)(?:[ -]compose)? (?:-f \S+ )?(?:exec|run) (?:-\S+ )*\S+ /;
const VERBS = /^(?:run|-m|--|\.|\.\/\.\.\.|--(?:all|workspace|check|noEmit|all-targets)|-[qv])$/;
/** Whatever else its name says, a command that ships, destroys, installs or never ends is no routine check. */
const NOT_ROUTINE =
  /^(?:deploy|publish|release|push|upload|prod|production|staging|destroy|drop|reset|delete|remove|rm|prune|purge|migrate|seed|install|uninstall|add|get|update|watch|serve|dev|start|up|down|logs|new|init|doc|help|list|show|why|info|view|which|version)$/;
/** Options whose value names a part of the project, and not a task. */
const TAKES_NAME =
  /^(?:--(?:filter|workspace|prefix|cwd|dir|directory|project|package|with|extra|group|env|name)|-[FCpwnf]|-pl)$/;

interface Task {
  purpose: Purpose;
  /** The word that names it: `test:unit`, `pytest`. */
  name: string;
  /** How many of the command's words lead up to that one and include it. The rest are its arguments. */
  length: number;
}

const partsOf = (word: string): string[] =>
  (word.split("/").at(-1) ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[ :._-]+/);

function purposeOf(word: string): Purpose | undefined {
  const parts = partsOf(word);
  return PURPOSES.find(([, pattern]) => parts.some((part) => pattern.test(part)))?.[0];
}

/** A script is a task only where a project keeps its own: `node scripts/build.js`, but not `python test_idea.py`. */
const isTaskScript = (word: string): boolean =>
  /^(?:\.\/)?(?:(?:scripts?|bin|tools|hack|ci)\/[\w.-]+|[\w-]+\.(?:sh|ps1|cmd|bat))$/.test(word);

/** Tasks whose names do not say what they are for. */
const CONVENTIONAL_TASKS: [Purpose, RegExp][] = [
  ["build", /^(?:make(?= -j\d*$|$)|(?:\.\/)?mvnw? (?:-\S+ )*(?:clean )?install\b)/],
  ["check", /^(?:\w+ run )?(?:pre-commit|prek) run\b/],
];

/**
 * The index of the program that does the work: after variables, and after a wrapper such as `xvfb-run` or a container.
 */
function startOf(words: string[]): number {
  const start = words.findIndex((word) => !isAssignment(word));
  const container = IN_CONTAINER.exec(words.slice(start).join(" "))?.[0];
  if (container) return start + container.trim().split(" ").length;
  return !purposeOf(words[start] ?? "") && RUNNERS.test(words[start + 1] ?? "") ? start + 1 : start;
}

export function taskOf(words: string[]): Task | undefined {
  for (const [purpose, pattern] of CONVENTIONAL_TASKS) {
    const head = pattern.exec(words.join(" "))?.[0].split(" ");
    if (head && !words.includes("deploy")) return { purpose, name: head.at(-1) ?? "", length: head.length };
  }
  const start = startOf(words);
  const program = programOf(words.slice(start));
  const candidates = RUNNERS.test(program) || LAUNCHERS.test(program) ? words : words.slice(0, start + 1);
  const at = candidates.findIndex((word, index) => {
    if (index < start || /^["'-]/.test(word) || TAKES_NAME.test(words[index - 1] ?? "")) return false;
    const isName = !isPath(word) || isTaskScript(word) || (index === start && INSTALLED_TOOL.test(word));
    return isName && purposeOf(word) !== undefined;
  });
  const name = words[at];
  const purpose = name && purposeOf(name);
  if (!purpose) return undefined;
  const named = words.filter((word, index) => !isFlag(word) && (index <= at || !isPath(word)));
  // In `go run ./cmd/shop test`, "test" is an argument of the program under work.
  const runsProgram = /^(?:go|cargo|dotnet|swift) run\b/.test(words.slice(start).join(" "));
  const isRoutine = !named.flatMap((word) => partsOf(word.replace("=", " "))).some((part) => NOT_ROUTINE.test(part));
  if (runsProgram || !isRoutine || words.some((word) => /^--?(?:watch|update|u$)/.test(word))) return undefined;
  return { purpose: purpose === "check" && LINTERS.test(words[at - 1] ?? "") ? "lint" : purpose, name, length: at + 1 };
}

/** Whether every word is one that this file knows, so that text from outside cannot have chosen any. */
export function isWellKnown(words: string[]): boolean {
  const isName = (word: string): boolean => PURPOSES.some(([, pattern]) => pattern.test(word));
  // `npm exec` would fetch any package of the name that it is given.
  const isVerb = (word: string, at: number): boolean =>
    VERBS.test(word) || (word === "exec" && words[at - 1] === "bundle");
  return words.every(
    (word, at) =>
      RUNNERS.test(word.replace(/\.(?:cmd|bat|exe)$/, "").replace(/^\.\/(?=gradlew$|mvnw$)/, "")) ||
      isVerb(word, at) ||
      word.split(":").every(isName),
  );
}
