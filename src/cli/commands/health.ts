// The commands that report on a store's soundness: `kedge status`, `kedge verify` and `kedge accept`.
import type { Command } from "commander";
import { knownFalseLines } from "../../api/loaded-instructions.ts";
import type { StoreStatus } from "../../api/places/reports.ts";
import { verifyStore } from "../../api/upkeep/verify.ts";
import { temporaryPath } from "../../doctor/file-breaches.ts";
import { plural, shorten } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, indented, lines, repeatedText, someOf, table } from "../present.ts";
import { guardsText } from "../present-guards.ts";
import { falseLinesNote } from "../present-instructions.ts";
import { proposedText, publishedRow, publishedWarnings } from "../present-published.ts";

function recallText(model: StoreStatus["model"]): string {
  if (model.state === "absent") return "by words (`kedge model install` adds meaning)";
  if (model.state === "broken") return "by words, as the model is broken";
  const waiting = model.missing > 0 ? `; ${model.missing} not embedded yet (\`kedge model index\`)` : "";
  return `by words and meaning, with ${model.name}${waiting}`;
}

function commitsText({ indexed, read, unread }: NonNullable<StoreStatus["commits"]>): string {
  const left = unread > 0 ? `; ${plural(unread, "older commit")} not read yet (\`kedge refresh\`)` : "";
  return `${plural(indexed, "message")} indexed, from ${plural(read, "commit")}${left}`;
}

const personalText = ({ rules, candidates }: NonNullable<StoreStatus["personal"]>): string =>
  `${plural(rules, "rule")}${candidates > 0 ? `, and ${candidates} waiting` : ""}`;

function usedText(used: StoreStatus["most_used"]): string {
  const rows = used.map(({ id, cited, opened, injected, title }) => [id, cited, opened, injected, shorten(title, 50)]);
  return table([["most used", "cited", "opened", "injected", "title"], ...rows]);
}

/** "on" is said only of hooks that have just been started. */
function hooksText(clients: StoreStatus["clients"]): string {
  const faulty = clients.filter(({ installed, problems }) => installed && problems.length > 0);
  if (faulty.length > 0) return `faulty in ${faulty.map(({ name }) => name).join(", ")}`;
  const waiting = clients.filter(({ pending }) => pending);
  if (waiting.length > 0) return `wait for you in ${waiting.map(({ name }) => name).join(", ")}`;
  return clients.some(({ hooks_ran }) => hooks_ran) ? "on" : "none installed";
}

function weekText({ sessions, kept, kept_rules, served, withheld, stopped, tokens }: StoreStatus["week"]): string {
  const memories = (count: number): string => plural(count, "memory", "memories");
  const each = sessions > 1 ? `, or ${Math.round(tokens / sessions).toLocaleString("en")} a session` : "";
  const rows = [
    ["kept", kept > 0 && `${memories(kept)}${kept_rules > 0 ? `, including ${plural(kept_rules, "rule")}` : ""}`],
    ["served", served > 0 && `${plural(served, "line")} (\`kedge why\` lists the latest)`],
    [
      "withheld",
      withheld > 0 && `${memories(withheld)} that a session would have got, had the code or the file not changed`,
    ],
    ["stopped", stopped > 0 && plural(stopped, "tool call")],
    // Version 0.1.0 logged its lines, but not their tokens.
    ["cost", tokens > 0 ? `up to ${plural(tokens, "token")}${each}` : served > 0 && "not measured"],
  ];
  const figures = table(rows.map(([name, text]) => [name, text || "nothing"]));
  return lines(`In the last 7 days${sessions > 0 ? `, over ${plural(sessions, "session")}` : ""}:`, indented(figures));
}

function countsText({ active, candidate, quarantined, superseded, forgotten }: StoreStatus["counts"]): string {
  return [
    `${active.toLocaleString("en")} active`,
    candidate > 0 && `${candidate} waiting in \`kedge inbox\``,
    quarantined > 0 && `${quarantined} quarantined`,
    superseded > 0 && `${superseded} superseded`,
    forgotten > 0 && `${forgotten} forgotten`,
  ]
    .filter(Boolean)
    .join(", ");
}

function captureText({ seen, kept, excluded, failed, last_seen }: StoreStatus["capture"][number]): string {
  return [
    `${plural(kept, "memory", "memories")} kept from ${plural(seen, "event")}`,
    excluded > 0 && `${excluded} excluded`,
    failed > 0 && `${failed} failed`,
    last_seen && `last session ${last_seen.slice(0, 10)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

function statusText({
  week,
  store,
  enabled,
  rows,
  counts,
  personal,
  repeated_rules,
  clients,
  capture,
  model,
  commits,
  hub,
  published,
  most_used,
  guards,
  problems,
  warnings,
}: StoreStatus): string {
  // That a memory was injected says nothing of its use.
  const used = most_used.filter(({ cited, opened }) => cited + opened > 0);
  const connected = clients.filter(({ installed }) => installed).map(({ name }) => name);
  const proposed = published && proposedText(published);
  return lines(
    weekText(week),
    "",
    table([
      ["hooks", enabled ? hooksText(clients) : "off for this project"],
      ["clients", connected.join(", ") || "none connected"],
      ...capture.map((tally) => [tally.agent, captureText(tally)]),
      ["memories", countsText(counts)],
      ["personal", personal && personalText(personal)],
      ["published", published && publishedRow(published)],
      ["commits", commits && commitsText(commits)],
      ["recall", recallText(model)],
      ["hub", hub && `${hub.project} at ${hub.url}, ${hub.synced_at ? `synced ${hub.synced_at}` : "not synced yet"}`],
      ["ledger", plural(rows, "row")],
      ["store", temporaryPath({ root: store }).length > 0 ? `${store} (in a temporary folder)` : store],
    ]),
    used.length > 0 && `\n${usedText(used)}`,
    proposed && `\n${proposed}`,
    guards.length > 0 && `\n${guardsText(guards)}`,
    repeated_rules.length > 0 && lines("", ...someOf(repeated_rules.map(repeatedText), 5).map((line) => line.trim())),
    "",
    ...warnings.map((warning) => `Warning: ${warning}`),
    // The problems come last, where a terminal leaves them in view.
    ...problems.map(({ message, remedy }) => `Problem: ${message} ${remedy}`.trimEnd()),
    problems.length + warnings.length === 0 && "No problems found.",
  );
}

export function addStatus(program: Command, run: Invocation): void {
  const command = program
    .command("status")
    .description("show what Kedge did this week, and whether anything is wrong")
    .action(
      run.action(async () => {
        const status = await run.withStore((store) => store.status());
        const instructions = await knownFalseLines(run.location);
        const ofPublished = status.published ? publishedWarnings(status.published) : [];
        const warnings = [...status.warnings, ...ofPublished, falseLinesNote(instructions) || []].flat();
        return {
          fields: { ...status, warnings, instructions },
          text: () => statusText({ ...status, warnings }),
          exitCode: status.problems.length > 0 ? 1 : 0,
        };
      }),
    );
  examples(command, "kedge status");
}

export function addVerify(program: Command, run: Invocation): void {
  const command = run
    .offerPersonalStore(program.command("verify"))
    .summary("check every row of the ledger")
    .description("Walk the whole ledger and name the first bad row.")
    .argument("[root]", "any BRAIN store (default: this project's)")
    .option("--key <hex>", "the public key that must have signed every tree head")
    .action(
      run.action(async (root: string | undefined, { key }: { key?: string }) => {
        const result = await verifyStore({ ...run.location, key, ...(root !== undefined && { path: root }) });
        const message = `The ledger is sound: ${plural(result.rows, "row")}.`;
        const text = (): string =>
          lines(
            message,
            result.tip_chain && `Tip: ${result.tip_chain}`,
            result.tip_chain && `Root: ${result.root_hash}`,
            result.tree_heads > 0 &&
              `Tree heads: ${result.tree_heads} match the rows; ${plural(result.signatures_checked, "signature")} checked.`,
            !result.witnessed && "This machine has no record of this ledger, so a rewrite or rollback would not show.",
            ...result.foreign_rows.map(([first, last]) => `Rows ${first} to ${last} were not written by Kedge.`),
          );
        return { fields: { ...result, message }, text, notes: result.peaks_note ?? "" };
      }),
    );
  examples(command, "kedge verify", "kedge verify /backups/store --json");
}

export function addAccept(program: Command, run: Invocation): void {
  const command = run
    .offerPersonalStore(program.command("accept"))
    .summary("trust a moved or restored store")
    .description("Trust the ledger as it stands, with every row on it, after moving a store or restoring a backup.")
    .addOption(dryRunOption())
    .action(
      run.action(async ({ dryRun }: { dryRun?: boolean }) => {
        const result = await run.withStore((store) => store.acceptLedger({ dryRun }));
        const before = result.witnessed_rows === null ? "none" : plural(result.witnessed_rows, "row");
        const done = `${dryRun ? "Would accept" : "Accepted"} a ledger of ${plural(result.rows, "row")} (seen here before: ${before}).`;
        const heads = result.set_aside.map((path) => `${path} does not fit it, and goes to conflicts/replaced/.`);
        return { fields: { ...result, dry_run: dryRun }, text: () => lines(done, ...heads, dryRun && DRY_RUN_NOTE) };
      }),
    );
  examples(command, "kedge verify && kedge accept");
}
