import type { Command } from "commander";
import type { Invocation } from "../invocation.ts";

export function addWhy(program: Command, run: Invocation): void {
  program
    .command("why")
    .summary("say why an agent was, or was not, told something")
    .argument("<text-or-id...>")
    .action(
      run.action(async (words: string[]) => ({ fields: await run.withStore((store) => store.why(words.join(" "))) })),
    );
}
