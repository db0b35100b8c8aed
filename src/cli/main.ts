import { Command, CommanderError } from "commander";
import { KedgeError, systemCode } from "../model/errors.ts";
import { visible, visibleJson } from "../model/text.ts";
import { readAppenderLine, withSortedKeys } from "./appender-grammar.ts";
import { explain } from "./explain.ts";
import { Invocation, type Report, type Servers } from "./invocation.ts";
import { defineProgram } from "./program.ts";

function usageError({ message }: CommanderError, entered: string[]): KedgeError {
  const cause = message
    .replace(/^error: /, "")
    .replace(/^\(outputHelp\)$/, "no command was given")
    .replaceAll("\n", " ");
  const sentence = `${cause.charAt(0).toUpperCase()}${cause.slice(1)}${/[.)]$/.test(cause) ? "" : "."}`;
  return new KedgeError("INVALID_INPUT", sentence, `See \`${["kedge", ...entered, "--help"].join(" ")}\`.`);
}

function print(
  report: Report | undefined,
  refusal: KedgeError | undefined,
  command: string | null,
  format: "text" | "json" | "sorted json",
): number {
  const exitCode = refusal?.exitCode ?? report?.exitCode ?? 0;
  if (report?.notes) process.stderr.write(`${visible(report.notes)}\n`);
  if (format !== "text") {
    const failure = refusal && { error: refusal.message, code: refusal.code, remedy: refusal.remedy };
    const envelope = { ok: exitCode === 0, command, exit_code: exitCode, ...report?.fields, ...failure };
    process.stdout.write(`${visibleJson(format === "json" ? envelope : withSortedKeys(envelope))}\n`);
    return exitCode;
  }
  // Stored text must never be able to drive the terminal.
  if (report?.text) process.stdout.write(`${visible(report.text())}\n`);
  if (refusal) process.stderr.write(visible(`kedge: ${refusal.message}\n${refusal.remedy}\n`));
  return exitCode;
}

/** Runs one command line and returns its exit code. This is the only place that prints results or chooses one. */
export async function runCli(line: string[], env: NodeJS.ProcessEnv, servers: Servers): Promise<number> {
  process.stdout.on("error", (error) => {
    if (systemCode(error) !== "EPIPE") throw error;
  });
  const program = new Command("kedge").exitOverride().configureOutput({ outputError: () => {} });
  const run = new Invocation(program, env, servers);
  let refusal: KedgeError | undefined;
  defineProgram(program, run);
  const appender = readAppenderLine(program, line);
  if (appender?.refusal) return print(undefined, appender.refusal, null, "text");
  const args = appender?.args ?? line;
  const entered: string[] = [];
  for (const parent of [program, ...program.commands, ...program.commands.flatMap(({ commands }) => commands)]) {
    parent.hook("preSubcommand", (_parent, subcommand) => void entered.push(subcommand.name()));
  }
  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    refusal = error instanceof CommanderError ? usageError(error, entered) : explain(error, program, env);
  }
  const [command = null] = entered;
  // `settle` runs as a client's hook, where an exit code of 2 would block the tool.
  if (command === "settle" || args[0] === "settle") refusal = undefined;
  const json = appender ? "sorted json" : "json";
  return print(run.report, refusal ?? run.report?.refusal, command, run.isJson ? json : "text");
}
