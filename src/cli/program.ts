// Assembles the command line: the global options, every command in its help group, and the overview of `--help`.
import { type Command, Help } from "commander";
import { VERSION } from "../api/package-info.ts";
import { KedgeError } from "../model/errors.ts";
import { addAdopt } from "./commands/adopt.ts";
import { addAppend } from "./commands/append.ts";
import { addBriefing } from "./commands/briefing.ts";
import { addCheck, addConfirm } from "./commands/check.ts";
import { addCompletion } from "./commands/completion.ts";
import { addDistil } from "./commands/distil.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addDream } from "./commands/dream.ts";
import { addExport } from "./commands/export.ts";
import { addForget, addUndo } from "./commands/forget.ts";
import { addAccept, addStatus, addVerify } from "./commands/health.ts";
import { addHub, addSync } from "./commands/hub.ts";
import { addImport } from "./commands/import.ts";
import { addInbox } from "./commands/inbox.ts";
import { addInit } from "./commands/init.ts";
import { addMap, addRefresh } from "./commands/map.ts";
import { addModel } from "./commands/model.ts";
import { addMove } from "./commands/move.ts";
import { addPin } from "./commands/pin.ts";
import { addConsolidate, addProve, addVerifyProof } from "./commands/proofs.ts";
import { addPublish } from "./commands/publish.ts";
import { addHistory, addList, addRecall, addShow } from "./commands/read.ts";
import { addRestore } from "./commands/restore.ts";
import { addReview } from "./commands/review.ts";
import { addRun, addSettle } from "./commands/run.ts";
import { addConfig, addUninstall } from "./commands/setup.ts";
import { addTranscript } from "./commands/transcript.ts";
import { addUi } from "./commands/ui.ts";
import { addWhy } from "./commands/why.ts";
import { addEdit, addRemember } from "./commands/write.ts";
import type { Invocation } from "./invocation.ts";
import { indented, lines, table } from "./present.ts";

/** `kedge --help`, in 24 lines of 80 columns: the first group with a line for each command, and the rest by name. */
function overview(program: Command, help: Help): string {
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

/** `mcp` and `hook` have entry points of their own. They are declared here for their help. */
function addClientCommands(program: Command): void {
  const refuse = (): never => {
    throw new KedgeError("INVALID_INPUT", "This command must come first on the line.", "Put the options after it.");
  };
  program
    .command("mcp")
    .description("serve the MCP tools on stdio")
    .option("--host <name>", "the client")
    .action(refuse);
  program.command("hook").description("answer a client's hook on stdin").argument("<host>").action(refuse);
}

const GROUPS: Record<string, ((program: Command, run: Invocation) => void)[]> = {
  "Every day:": [
    addInit,
    addStatus,
    addBriefing,
    addWhy,
    addRemember,
    addRecall,
    addList,
    addShow,
    addEdit,
    addForget,
    addCheck,
    addInbox,
    addUi,
  ],
  "Tidying:": [addPin, addConfirm, addUndo, addHistory, addMove, addReview, addDream],
  "In and out:": [addPublish, addImport, addExport, addRestore, addAdopt, addDistil],
  "Upkeep:": [addDoctor, addConfig, addModel, addMap, addTranscript, addCompletion, addUninstall],
  "The ledger:": [addVerify, addAccept, addAppend, addConsolidate, addProve, addVerifyProof],
  "A team's hub:": [addHub, addSync, addRun, addSettle],
  "For clients:": [addClientCommands, addRefresh],
};

export function defineProgram(program: Command, run: Invocation): void {
  program
    .description("Memory for coding agents that you can trust.")
    .option("--json", "print one JSON object")
    .option("--store <root>", "use this store instead of the project's")
    .option("--home <folder>", "use this home instead of $KEDGE_HOME or ~/.kedge")
    .version(VERSION, "--version")
    .helpCommand(true)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => command.name(),
      formatHelp(this: Help, command, help) {
        return command === program ? overview(program, help) : Help.prototype.formatHelp.call(this, command, help);
      },
    });
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, run);
  }
}
