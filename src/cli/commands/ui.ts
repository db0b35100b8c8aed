import { createInterface } from "node:readline";
import type { Command } from "commander";
import { openStore, type Store } from "../../api/store.ts";
import { ownerOnly } from "../../model/caller.ts";
import type { Invocation, Served } from "../invocation.ts";
import { examples } from "../options.ts";
import { lines } from "../present.ts";
import { portOf, whenStopped } from "../serving.ts";

function serveUntilStopped(served: Served, store: Store, isInteractive: boolean): void {
  const keys = isInteractive ? createInterface({ input: process.stdin }) : undefined;
  keys?.on("line", () => process.stdout.write(`  ${served.newLink()}\n`));
  whenStopped(async () => {
    keys?.close();
    await served.close();
    await store.close();
  });
}

export function addUi(program: Command, run: Invocation): void {
  const command = program
    .command("ui")
    .summary("search, edit and review memories on a page")
    .description("Serve your own page on loopback until you stop it. It prints a link that works once.")
    .option("--port <port>", "listen on this port instead of a free one", portOf)
    .option("--watch", "quarantine outside changes as they are made")
    .action(
      run.action(async (flags: { port?: number; watch?: boolean }) => {
        ownerOnly(run.caller, "open the page");
        const { location, isInteractive } = run;
        const store = await openStore({ ...location, create: false });
        const served = await run.servers.servePage(store, { ...flags, location }).catch(async (error) => {
          await store.close();
          throw error;
        });
        // The report is printed now, and the open port keeps the process alive.
        serveUntilStopped(served, store, isInteractive);
        const url = served.newLink();
        const keys = `${isInteractive ? "Press Enter for another link, and " : "Press "}Ctrl+C to stop.`;
        return {
          fields: { url, store: store.path, pid: process.pid },
          text: () => lines(`Open this link, which works once:\n\n  ${url}\n`, keys),
        };
      }),
    );
  examples(command, "kedge ui", "kedge ui --watch", "kedge ui --json --port 7420");
}
