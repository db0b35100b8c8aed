// `kedge inbox`: lists the candidates that wait for review, here or on the hub, and accepts or rejects them.
import type { Command } from "commander";
import type { Rehearsal } from "../../api/guards.ts";
import type { MemoryView } from "../../api/memories/memory-view.ts";
import { guardEffect } from "../../api/memories/rule-notes.ts";
import type { Store } from "../../api/store.ts";
import { KedgeError } from "../../model/errors.ts";
import { waitingGuard } from "../../model/guards.ts";
import { plural, saysTitle, shorten } from "../../model/text.ts";
import { sourceOf } from "../../recall/inject/fence.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, indented, lines } from "../present.ts";
import { rehearsalText } from "../present-guards.ts";
import { type Decisions, decideOnHub, hubInboxReport } from "./hub-inbox.ts";

const SHOWN_CHARS = 600;

function candidateText(memory: MemoryView, rehearsal: Rehearsal | undefined): string {
  const guard = waitingGuard(memory);
  const guardLines =
    guard && rehearsal && indented(lines(`The guard ${guardEffect(guard)}.`, rehearsalText(rehearsal)));
  if (memory.status !== "candidate") {
    const rule =
      memory.origin === "team" && !memory.published
        ? "teammate's rule, whose words agents get only as data"
        : `${memory.published ? "published " : ""}rule that is already served`;
    const heading = `${memory.id}  a guard for a ${rule}`;
    const now = memory.guard && `  It would take the place of one that ${guardEffect(memory.guard)}.`;
    return lines(heading, indented(shorten(memory.body, SHOWN_CHARS)), guardLines, now);
  }
  const { id, kind, created_at, title, body, supersedes, extra, proposed, sync_class } = memory;
  const isCut = body.length > SHOWN_CHARS;
  const source = `${created_at.slice(0, 10)}, from ${sourceOf(memory)}`;
  return lines(
    extra?.proposal
      ? `${id}  proposed ${extra.proposal.act}, ${source}`
      : `${id}  ${kind}, ${source}${supersedes ? `, would replace ${supersedes.join(", ")}` : ""}`,
    !saysTitle(body, title) && `  ${title}`,
    indented(shorten(body, SHOWN_CHARS)),
    memory.personal && "  It is personal: it would hold in every project.",
    extra?.project_copies &&
      `  It would take the place of a project's ${extra.project_copies.join(", ")}, and keep any paths or guard of that.`,
    memory.paths && `  It holds for ${memory.paths.join(", ")}.`,
    guardLines,
    sync_class === "shareable" && !extra?.conflict_of && "  It would be shared with the team.",
    proposed && `  ${proposed.id} now says:\n${indented(indented(shorten(proposed.body, SHOWN_CHARS)))}`,
    proposed?.guard &&
      `  ${proposed.id} has a guard that ${guardEffect(proposed.guard)}. If it is retired, so is the guard.`,
    proposed?.outdated && `  ${proposed.id} has changed since, so this can only be rejected.`,
    extra?.conflict_of &&
      `  This is the other of two edits of ${extra.conflict_of}. Accept it to use these words, or reject it to keep those.`,
    isCut && `  There is more: read it with \`kedge show ${id}\` before you accept it.`,
  );
}

function inboxText(memories: MemoryView[], rehearsals: Record<string, Rehearsal | undefined>): string {
  if (memories.length === 0) return "No candidates are waiting.";
  return [
    ...memories.map((memory) => candidateText(memory, rehearsals[memory.id])),
    "Decide with `kedge inbox accept ID` or `kedge inbox reject ID`.",
  ].join("\n\n");
}

async function inboxReport(store: Store): Promise<Report> {
  const memories = await store.inbox();
  const guarded = memories.filter(waitingGuard);
  const results = await store.rehearse(guarded.flatMap((memory) => waitingGuard(memory) ?? []));
  const rehearsals = Object.fromEntries(guarded.map(({ id }, at) => [id, results[at]]));
  return { fields: { memories, rehearsals }, text: () => inboxText(memories, rehearsals) };
}

/** Keeps one proposal for each memory, since accepting it makes the others out of date. */
const acceptable = (memories: MemoryView[]): MemoryView[] =>
  memories.filter(
    ({ proposed }, at) =>
      !proposed || at === memories.findIndex((other) => other.proposed?.id === proposed.id && !other.proposed.outdated),
  );

/** With no ids, every candidate that can be decided so. */
async function decideHere(
  store: Store,
  decision: "accept" | "reject",
  given: string[],
  dryRun?: boolean,
): Promise<Decisions> {
  if (given.length > 0) return { decided: await store[decision](given, { dryRun }), left: 0 };
  const waiting = await store.inbox();
  const ids = (decision === "accept" ? acceptable(waiting) : waiting).map(({ id }) => id);
  return { decided: await store[decision](ids, { dryRun }), left: waiting.length - ids.length };
}

function addDecision(inbox: Command, run: Invocation, decision: "accept" | "reject", description: string): void {
  inbox
    .command(decision)
    .description(description)
    .argument("[ids...]")
    .option("--all", "every candidate")
    .addOption(dryRunOption())
    .action(
      run.action((given: string[], { all, dryRun }: { all?: boolean; dryRun?: boolean }) =>
        run.withHolder(async (store) => {
          if (given.length > 0 === Boolean(all)) {
            throw new KedgeError(
              "INVALID_INPUT",
              `Say which candidates to ${decision}.`,
              "Give their ids, or --all, but not both.",
            );
          }
          const { decided, left } = await (inbox.opts().hub
            ? decideOnHub(store.hub, decision, given, dryRun)
            : decideHere(store, decision, given, dryRun));
          const verb = dryRun ? `Would ${decision}` : decision === "accept" ? "Accepted" : "Rejected";
          const text = (): string =>
            lines(
              `${verb} ${plural(decided.length, "candidate")}.`,
              left > 0 &&
                (inbox.opts().hub
                  ? "Other edits of the same memories still wait: see `kedge inbox --hub`."
                  : `${plural(left, "candidate is", "candidates are")} left, for memories that have changed since: see \`kedge inbox\`.`),
              dryRun && DRY_RUN_NOTE,
            );
          return { fields: { [`${decision}ed`]: decided, dry_run: dryRun }, text };
        }),
      ),
    );
}

export function addInbox(program: Command, run: Invocation): void {
  const inbox = program
    .command("inbox")
    .summary("accept or reject the memories that wait for review")
    .description("List the candidates: memories, and changes to memories, that wait until you accept them.")
    .option("--hub", "those on the team's hub instead, which needs a curator's token");
  inbox
    .command("list", { isDefault: true })
    .description("list the candidates, oldest first")
    .action(
      run.action(async () => {
        if (inbox.opts().hub) return run.withStore((store) => hubInboxReport(store.hub));
        return run.withHolder(inboxReport);
      }),
    );
  addDecision(
    inbox,
    run,
    "accept",
    "serve them, or do what they propose; a preference, waiting or not, becomes your rule",
  );
  addDecision(inbox, run, "reject", "forget them; capture will not bring them back");
  examples(inbox, "kedge inbox", "kedge inbox accept mem-k3v7q2xw5a", "kedge inbox reject --all", "kedge inbox --hub");
}
