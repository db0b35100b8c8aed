// `kedge uninstall` and `kedge config`.
import { Argument, type Command } from "commander";
import { configure, readConfiguration } from "../../api/config.ts";
import { uninstallProject } from "../../api/project.ts";
import { KedgeError } from "../../model/errors.ts";
import { DEFAULT_SETTINGS } from "../../model/settings.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples, withChoices } from "../options.ts";
import { lines, table } from "../present.ts";
import { clientLines, plannedReport } from "../present-setup.ts";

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
