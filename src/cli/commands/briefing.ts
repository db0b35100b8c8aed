// `kedge briefing`: prints what the next session will be told.
import { type Command, Option } from "commander";
import type { Briefing } from "../../api/briefing.ts";
import { CLIENT_NAMES } from "../../clients/names.ts";
import type { Invocation } from "../invocation.ts";
import { examples, withChoices } from "../options.ts";
import { lines } from "../present.ts";

export const SWITCHED_OFF =
  "Kedge is off here, so agents are told nothing. To switch it on: kedge init, with KEDGE unset";

export function briefingText({ client, enabled, text, tokens }: Briefing): string {
  if (!enabled) return SWITCHED_OFF;
  if (text) return lines(`The next ${client} session will start with this, about ${tokens} tokens:`, "", text);
  return lines(
    `The next ${client} session will start with nothing from Kedge. To give it a rule, tell your agent`,
    '"From now on, …", or run: kedge remember --kind preference "…"',
  );
}

export function addBriefing(program: Command, run: Invocation): void {
  const command = program
    .command("briefing")
    .summary("print what the next session will be told")
    .description("Print what a new session in this folder will be told as it starts. Nothing counts as told.")
    .addOption(withChoices(new Option("--host <name>", "the client; the default is the one last used"), CLIENT_NAMES))
    .action(
      run.action(async ({ host }: { host?: string }) => {
        const briefing = await run.withStore((store) => store.briefing(host));
        return { fields: briefing, text: () => briefingText(briefing) };
      }),
    );
  examples(command, "kedge briefing", "kedge briefing --host codex");
}
