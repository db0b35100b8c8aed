// The commands that set Kedge up for a project: `kedge init`, `uninstall` and `config`.
import { Argument, type Command, Option } from "commander";
import { configure, readConfiguration } from "../../api/config.ts";
import { refreshFalseLines } from "../../api/loaded-instructions.ts";
import { environmentOf } from "../../api/locate.ts";
import { initProject, type SetupResult, uninstallProject } from "../../api/project.ts";
import { hasPublished } from "../../api/published/repository.ts";
import type { Store } from "../../api/store.ts";
import { findImportable } from "../../api/transfer.ts";
import { CLIENT_NAMES } from "../../clients/names.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { DEFAULT_SETTINGS } from "../../model/settings.ts";
import { shellWord } from "../../model/text.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples, withChoices } from "../options.ts";
import { DRY_RUN_NOTE, lines, table } from "../present.ts";
import { falseLinesNote } from "../present-instructions.ts";
import { broughtText } from "../present-published.ts";

function clientLines({ clients }: SetupResult, changed: string, otherwise = "already connected"): string[] {
  return clients.flatMap(({ name, files, notes, paste = [] }) => {
    const unchanged = paste.length > 0 ? "its settings are read-only" : otherwise;
    return [
      `${name}: ${files.length > 0 ? `${changed} ${files.join(" and ")}` : unchanged}.`,
      ...paste.flatMap(({ file, text }) => [
        `  ${file} cannot be written. Add this where it is managed, in place of any older entries of Kedge's:`,
        // Unindented, so that a whole file can be copied as it stands.
        text,
      ]),
      ...notes.map((note) => `  ${note}`),
    ];
  });
}

function plannedReport(result: SetupResult, state: "on" | "off", change: string): Report {
  const text = (): string =>
    lines(
      `Kedge would be ${state} for ${result.project}.`,
      ...clientLines(result, change, state === "off" ? "left as it is" : undefined),
      DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: true }, text };
}

export function addInit(program: Command, run: Invocation): void {
  const command = program
    .command("init")
    .summary("switch Kedge on for this project")
    .description("Give this project a store and connect your agent clients. Nothing is written to the work tree.")
    .addOption(
      withChoices(new Option("--host <names>", "with commas; the default is the clients found"), [
        ...CLIENT_NAMES,
        "none",
      ]),
    )
    .option("--command-hooks", "run every hook as a command, from now on")
    .option("--no-command-hooks", "send hooks to the MCP server again, where a client can")
    .addOption(dryRunOption())
    .action(
      run.action(
        async ({ host, commandHooks, dryRun }: { host?: string; commandHooks?: boolean; dryRun?: boolean }) => {
          const hosts = host === "none" ? [] : host?.split(",").map((name) => name.trim());
          const result = await initProject({ ...run.location, hosts, commandHooks, dryRun });
          if (dryRun) {
            const planned = plannedReport(result, "on", "would add Kedge to");
            const withBrought = async (store: Store): Promise<Report> => {
              const published = await store.published();
              const text = (): string => lines((published && broughtText(published)) || false, planned.text?.());
              return { fields: { ...planned.fields, published }, text };
            };
            const report = await run.withoutStore(withBrought);
            return report ? { ...report, notes: "" } : planned;
          }
          const here = environmentOf(run.location);
          const isNamed = here.named !== undefined;
          const instructions = result.store ? await refreshFalseLines(here, result.store) : [];
          const read = (store: Store) => store.published({ waitMs: LIMITS.publishedWaitMs });
          const published = hasPublished(run.location) ? await run.withStore(read) : null;
          const found = findImportable(run.location);
          const isAlone = result.clients.length === 0 && host === undefined;
          const text = (): string =>
            lines(
              isNamed
                ? "Hooks and MCP use this store wherever KEDGE_STORE names it."
                : `Kedge is on for ${result.project}.`,
              `Store: ${result.store}`,
              ...(result.warnings ?? []),
              ...clientLines(result, "added Kedge to"),
              isAlone && "No agent client was found. Name one with `kedge init --host NAME`.",
              (published && broughtText(published)) || false,
              falseLinesNote(instructions),
              found.length > 0 && "\nOther memories were found. To see what they would add:",
              ...found.map(
                ({ format, path }) => `  kedge ${format === "store" ? "adopt" : "import --dry-run"} ${shellWord(path)}`,
              ),
            );
          return { fields: { ...result, found, instructions, published }, text };
        },
      ),
    );
  examples(command, "kedge init", "kedge init --host claude");
}

export function addUninstall(program: Command, run: Invocation): void {
  const command = program
    .command("uninstall")
    .summary("switch Kedge off for this project")
    .description("Switch Kedge off here and keep the memories. With the last project, restore the clients' settings.")
    .addOption(dryRunOption())
    .action(
      run.action(async ({ dryRun }: { dryRun?: boolean }) => {
        const result = await uninstallProject({ ...run.location, dryRun });
        if (dryRun) return plannedReport(result, "off", "would remove Kedge from");
        const state = result.store ? `Kedge is off for ${result.project}.` : `Kedge was not on for ${result.project}.`;
        const kept = result.store && `The memories stay in ${result.store}; \`kedge init\` switches it on again.`;
        return {
          fields: result,
          text: () => lines(state, kept, ...clientLines(result, "removed Kedge from", "left as it is")),
        };
      }),
    );
  examples(command, "kedge uninstall");
}

/** `true`, `3` and `[…]` mean what they do in JSON; any other word is text. */
function settingValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function addConfig(program: Command, run: Invocation): void {
  const command = program
    .command("config")
    .description("show or change the settings")
    .addArgument(withChoices(new Argument("[name]", "one setting"), Object.keys(DEFAULT_SETTINGS)))
    .argument("[value]", "as JSON, or a plain word")
    .option("--global", "for every project instead of this one")
    .option("--unset", "go back to the default")
    .action(
      run.action(
        async (name: string | undefined, value: string | undefined, flags: { global?: boolean; unset?: boolean }) => {
          if (flags.unset && (name === undefined || value !== undefined)) {
            throw new KedgeError("INVALID_INPUT", "--unset takes a name and no value.", "`kedge config` lists them.");
          }
          if (name !== undefined && (value !== undefined || flags.unset)) {
            await configure(
              run.location,
              run.caller,
              name,
              flags.unset ? undefined : settingValue(value ?? ""),
              flags.global === true,
            );
          }
          const { settings, files } = readConfiguration(run.location);
          const shown = Object.entries(settings).filter(([setting]) => name === undefined || setting === name);
          if (shown.length === 0) {
            throw new KedgeError("INVALID_INPUT", `There is no setting "${name}".`, "`kedge config` lists them.");
          }
          const text = (): string => table(shown.map(([setting, value]) => [setting, JSON.stringify(value)]));
          return { fields: { settings: Object.fromEntries(shown), files }, text };
        },
      ),
    );
  examples(
    command,
    "kedge config isolate_agents true",
    `kedge config --global redact '[{"name": "ticket", "pattern": "ACME-[0-9]{6}"}]'`,
  );
}
