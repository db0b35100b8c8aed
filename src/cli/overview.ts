import type { Command, Help } from "commander";
import { indented, lines, table } from "./present.ts";

/** `kedge --help`, in 24 lines of 80 columns: the first group with a line for each command, and the rest by name. */
export function overview(program: Command, help: Help): string {
  const groups = new Map<string, Command[]>();
  for (const command of help.visibleCommands(program)) {
    if (command.helpGroup()) groups.set(command.helpGroup(), [...(groups.get(command.helpGroup()) ?? []), command]);
  }
  const [[heading, everyday] = ["", []], ...others] = groups;
  const options = program.options.map(({ flags }) => `[${flags}]`).join(" ");
  return `${lines(
    `Usage: kedge ${options} <command>`,
    `${program.description()} See \`kedge <command> --help\`.`,
    "",
    heading,
    indented(table(everyday.map((command) => [command.name(), help.subcommandDescription(command)]))),
    "",
    table(others.map(([name, commands]) => [name, commands.map((command) => command.name()).join(", ")])),
  )}\n`;
}
