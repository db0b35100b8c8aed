// The commands of a hub's member: `kedge hub join`, `status` and `leave`, and `kedge sync`.
import type { Command } from "commander";
import type { Hub, UnsentChange } from "../../api/hub.ts";
import { isPlainHttpOffLoopback } from "../../model/hub/plain-http.ts";
import { plural, shorten } from "../../model/text.ts";
import { hubUrlOf, refuseUnencrypted } from "../../sync/client.ts";
import type { Joined } from "../../sync/join.ts";
import type { Synced } from "../../sync/sync.ts";
import { askSecret } from "../confirm.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, table } from "../present.ts";
import { endProcessAfter } from "../watchdog.ts";
import { addProject, addServe, addTokens } from "./hub-operator.ts";
import { addWork } from "./run.ts";

const FLUSH_GRACE_MS = 1000;

interface JoinFlags {
  project: string;
  reset?: boolean;
  bring?: boolean;
  allowHttp?: boolean;
  dryRun?: boolean;
}

const heldBackText = (count: number): string | false =>
  count > 0 &&
  `${plural(count, "shareable memory is", "shareable memories are")} from an earlier team or an archive, and will not be sent. ` +
    "`kedge edit ID --share` sends one, and joining again with --bring sends all.";

function joinedText({ url, project, member, role, public_key, held_back }: Joined, dryRun?: boolean): string {
  return lines(
    `${dryRun ? "Would join" : "Joined"} ${project} at ${url} as ${member}, a ${role}.`,
    `Its key is ${public_key}`,
    isPlainHttpOffLoopback(url) && "Warning: over plain HTTP, anyone on the way can read the token and the memories.",
    heldBackText(held_back),
    dryRun ? DRY_RUN_NOTE : "`kedge sync --dry-run` shows what would leave this machine, and `kedge sync` sends it.",
  );
}

function addJoin(hub: Command, run: Invocation): void {
  const command = hub
    .command("join")
    .summary("make this store a member")
    .description(
      "Check the token in KEDGE_HUB_TOKEN, or ask for one, and pin the project's key. Run it again to change the token.",
    )
    .argument("<url>")
    .requiredOption("--project <name>", "the project on the hub")
    .option("--reset", "trust the hub as it now stands, after it was restored from a backup")
    .option("--bring", "also send what was shared with an earlier team, or restored from an archive")
    .option("--allow-http", "send the token and the memories to another machine unencrypted")
    .addOption(dryRunOption())
    .action(
      run.action(async (url: string, { project, reset, bring, allowHttp: allow_http, dryRun }: JoinFlags) => {
        // Refuse now, before the owner is asked for a token that could not be used.
        refuseUnencrypted({ url: hubUrlOf(url), allow_http });
        const joined = await run.withStore(
          async (store) => {
            const token = run.env.KEDGE_HUB_TOKEN || (await askSecret(run, "Token: "));
            return store.hub.join({ url, project, token, reset, bring, allow_http }, { dryRun });
          },
          { create: true },
        );
        return { fields: { ...joined, dry_run: dryRun }, text: () => joinedText(joined, dryRun) };
      }),
    );
  examples(command, "kedge hub join https://hub.example.com --project shop");
}

function statusText(status: Awaited<ReturnType<Hub["status"]>>): string {
  const { project, url, member, role, synced_at, memories, candidates, stale, jobs, most_used } = status;
  const uses = most_used.map(({ id, cited, provisional, opened, recalled, injected }) => [
    id,
    cited,
    provisional,
    opened,
    recalled,
    injected,
  ]);
  return lines(
    table([
      ["hub", `${project} at ${url}`],
      ["you", member && `${member}, a ${role}`],
      ["synced", synced_at ?? "not yet"],
      [
        "memories",
        `${memories} published, ${stale} of them stale at the integration head; ${plural(candidates, "candidate")}`,
      ],
      ...jobs.map(({ job, sha, by }) => [job, `done for ${sha.slice(0, 10)} by ${by}`]),
      ["key", status.public_key],
    ]),
    uses.length > 0 && `\n${table([["most used", "cited", "unmerged", "opened", "recalled", "injected"], ...uses])}`,
  );
}

function syncedText({ pushed, pulled, held, held_back, conflicts, notes }: Synced): string {
  return lines(
    `Sent ${plural(pushed, "change")} and received ${pulled}.`,
    held > 0 && `${plural(held, "change waits", "changes wait")} there for a curator.`,
    conflicts.length > 0 &&
      `${plural(conflicts.length, "memory was", "memories were")} changed on both sides. Settle that in \`kedge inbox\`.`,
    heldBackText(held_back),
    ...notes,
  );
}

export function addHub(program: Command, run: Invocation): void {
  const hub = program.command("hub").description("join a team's hub, or run one");
  hub.commandsGroup("For a member:");
  addJoin(hub, run);
  hub
    .command("status")
    .description("show the project's figures")
    .action(
      run.action(async () => {
        const fields = await run.withStore((store) => store.hub.status());
        return { fields, text: () => statusText(fields) };
      }),
    );
  hub
    .command("leave")
    .description("stop syncing; the memories stay")
    .option("--force", "even if the hub has yet to hear of a purge")
    .action(
      run.action(async (options: { force?: boolean }) => {
        const left = await run.withStore((store) => store.hub.leave(options));
        return {
          fields: { left },
          text: () => (left ? "This store has left its hub. Its memories stay." : "This store had no hub."),
        };
      }),
    );
  hub.commandsGroup("For its operator:");
  for (const add of [addServe, addTokens, addProject]) add(hub, run);
  // What the stop hook and `kedge settle` run.
  hub
    .command("flush", { hidden: true })
    .option("--pr <url>")
    .option("--until <ms>", "", Number)
    .action(
      run.action(async (input: { pr?: string; until?: number }) => {
        // The parent process may be killed first, so this one keeps its own deadline.
        if (input.until) endProcessAfter(input.until - Date.now() + FLUSH_GRACE_MS);
        const fields = await run.withStore((store) => store.hub.flush(input));
        return { fields, text: () => syncedText(fields) };
      }),
    );
  addWork(hub, run);
  examples(
    hub,
    "kedge hub serve",
    "kedge hub token create --project shop --role writer",
    "kedge hub join http://127.0.0.1:7421 --project shop",
  );
}

function unsentText(changes: UnsentChange[]): string {
  const rows = changes.map(({ id, op, title }) => [id, op === "put" ? "share" : op, shorten(title ?? "-", 80)]);
  return lines(`Would send ${plural(changes.length, "change")}.`, rows.length > 0 && table(rows), DRY_RUN_NOTE);
}

export function addSync(program: Command, run: Invocation): void {
  const command = program
    .command("sync")
    .summary("exchange shareable memories with the hub")
    .description("Take the team's changes and send this store's. Only shareable memories leave this machine.")
    .option("--dry-run", "list what would be sent, without asking the hub")
    .action(
      run.action(({ dryRun }: { dryRun?: boolean }) =>
        run.withStore(async ({ hub }) => {
          if (dryRun) {
            const changes = await hub.unsent();
            return {
              fields: { pushed: changes.length, pulled: 0, changes, dry_run: true },
              text: () => unsentText(changes),
            };
          }
          const fields = await hub.sync();
          return { fields, text: () => syncedText(fields) };
        }),
      ),
    );
  examples(command, "kedge sync", "kedge sync --dry-run");
}
