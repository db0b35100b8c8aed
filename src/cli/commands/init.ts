// `kedge init`: switches Kedge on, and shows what it has found: false instructions, past sessions, the next briefing.
import { type Command, Option } from "commander";
import { type PastSessions, unreadSessions } from "../../api/capture.ts";
import { refreshFalseLines } from "../../api/loaded-instructions.ts";
import { environmentOf } from "../../api/locate.ts";
import { initProject, type SetupResult } from "../../api/project.ts";
import { hasPublished } from "../../api/published/repository.ts";
import type { Store } from "../../api/store.ts";
import { findImportable } from "../../api/transfer.ts";
import { CLIENT_NAMES } from "../../clients/names.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import { isConfirmed } from "../confirm.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples, withChoices } from "../options.ts";
import { lines } from "../present.ts";
import { falseLinesList } from "../present-instructions.ts";
import { broughtText } from "../present-published.ts";
import { clientLines, plannedReport } from "../present-setup.ts";
import { briefingText } from "./briefing.ts";
import { fromSessions } from "./import.ts";

interface Flags {
  host?: string;
  commandHooks?: boolean;
  dryRun?: boolean;
}

const paragraphs = (...parts: (string | false)[]): string => parts.filter(Boolean).join("\n\n");

async function plannedInit(run: Invocation, result: SetupResult): Promise<Report> {
  const planned = plannedReport(result, "on", "would add Kedge to");
  const withBrought = async (store: Store): Promise<Report> => {
    const published = await store.published();
    const text = (): string => lines((published && broughtText(published)) || false, planned.text?.());
    return { fields: { ...planned.fields, published }, text };
  };
  const report = await run.withoutStore(withBrought);
  return report ? { ...report, notes: "" } : planned;
}

function importableText(found: ReturnType<typeof findImportable>): string | false {
  const commands = found.map(
    ({ format, path }) => `  kedge ${format === "store" ? "adopt" : "import --dry-run"} ${typedWord(path)}`,
  );
  return found.length > 0 && lines("Other memories were found. To see what they would add:", ...commands);
}

function sessionsText(past: PastSessions[]): string {
  const counts = past.map(({ client, sessions }) => plural(sessions, `past ${client} session`));
  return `Kedge can learn from ${counts.join(" and ")} of this project.`;
}

/** Asks whether to read the past sessions, after `before`. Gives what is still to be printed. */
async function offerSessions(run: Invocation, before: string, past: PastSessions[]): Promise<string[]> {
  if (past.length === 0) return [before];
  const commands = past.map(({ client }) => `  kedge import --from ${client}`);
  if (!run.isInteractive) return [before, lines(`${sessionsText(past)} To read them:`, ...commands)];
  if (!(await isConfirmed(run, paragraphs(before, sessionsText(past)), "Read them now?")))
    return [lines("To read them later:", ...commands)];
  const outcomes: (string | undefined)[] = [];
  for (const { client } of past) outcomes.push((await fromSessions(run, client, undefined, {})).text?.());
  return [lines(...outcomes)];
}

const CUT_SHORT =
  "There was time to check only part of the instruction files. For all of it: kedge check --instructions";

async function init(run: Invocation, { host, commandHooks, dryRun }: Flags): Promise<Report> {
  const hosts = host === "none" ? [] : host?.split(",").map((name) => name.trim());
  const result = await initProject({ ...run.location, hosts, commandHooks, dryRun });
  if (dryRun) return plannedInit(run, result);
  const here = environmentOf(run.location);
  const checked = result.store ? await refreshFalseLines(here, result.store) : undefined;
  const instructions = checked?.found ?? [];
  const falseLines = lines(falseLinesList(instructions), !!checked?.isCutShort && CUT_SHORT);
  const read = (store: Store) => store.published({ waitMs: LIMITS.publishedWaitMs });
  const published = hasPublished(run.location) ? await run.withStore(read) : null;
  const found = findImportable(run.location);
  const past = result.store ? unreadSessions(here, result.store) : [];
  const setUp = lines(
    here.named ? "Hooks and MCP use this store wherever KEDGE_STORE names it." : `Kedge is on for ${result.project}.`,
    `Store: ${result.store}`,
    ...(result.warnings ?? []),
    ...clientLines(result, "added Kedge to"),
    result.clients.length === 0 && !host && "No agent client was found. Name one with `kedge init --host NAME`.",
    (published && broughtText(published)) || false,
  );
  const rest = await offerSessions(run, paragraphs(setUp, falseLines, importableText(found)), past);
  // The project is set up by now, so a store that cannot be read is no reason to say that it failed.
  const briefing = await run
    .withStore((store) => store.briefing(run.caller.agent ?? hosts?.[0]), { isUntouched: result.created })
    .catch((error) => (error instanceof KedgeError ? error : Promise.reject(error)));
  const isRead = !(briefing instanceof KedgeError);
  return {
    fields: { ...result, found, instructions, published, past_sessions: past, briefing: isRead ? briefing : null },
    text: () => paragraphs(...rest, isRead ? briefingText(briefing) : lines(briefing.message, briefing.remedy)),
  };
}

export function addInit(program: Command, run: Invocation): void {
  const command = program
    .command("init")
    .summary("switch Kedge on for this project")
    .description("Give this project a store and connect your agent clients. Nothing is written to the work tree.")
    .addOption(
      withChoices(
        new Option("--host <names>", "with commas; the default is the clients found").argParser(
          (names: string, earlier?: string) => (earlier ? `${earlier},${names}` : names),
        ),
        [...CLIENT_NAMES, "none"],
      ),
    )
    .option("--command-hooks", "run every hook as a command, from now on")
    .option("--no-command-hooks", "send hooks to the MCP server again, where a client can")
    .addOption(dryRunOption())
    .action(run.action((flags: Flags) => init(run, flags)));
  examples(command, "kedge init", "kedge init --host claude");
}
