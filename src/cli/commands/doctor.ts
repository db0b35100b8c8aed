// `kedge doctor`: prints the store's checks, a PASS or FAIL for CI (`--gate`), or a repair plan (`--repair`).
import { type Command, Option } from "commander";
import { type Diagnosis, diagnoseStore, reasonToSkip } from "../../api/upkeep/doctor.ts";
import { type Repaired, repairStore } from "../../api/upkeep/repair.ts";
import type { Check } from "../../doctor/checks.ts";
import { hasWork } from "../../doctor/repair-plan.ts";
import { KedgeError } from "../../model/errors.ts";
import type { RepairInput } from "../../model/schemas/memory.ts";
import { oneLine, plural } from "../../model/text.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { lines } from "../present.ts";

interface Flags extends RepairInput {
  gate?: boolean;
  repair?: boolean;
  personal?: boolean;
  clients: boolean;
}

const isError = ({ ok, level }: Check): boolean => !ok && level === "error";

function checkLines({ id, ok, skipped, level, findings }: Check): string[] {
  const mark = skipped ? "skip" : ok ? "ok  " : level === "warning" ? "warn" : "FAIL";
  // Findings that share a remedy give it once, after the last of them.
  const details = findings.flatMap(({ message, remedy }, index) =>
    remedy && remedy !== findings[index + 1]?.remedy ? [message, remedy] : [message],
  );
  return [`${mark}  ${id}`, ...details.map((detail) => `      ${oneLine(detail)}`)];
}

function summaryOf({ state, checks }: Diagnosis): string {
  const { length } = checks.filter(isError);
  return state === "READY" && length > 0 ? `READY, but ${plural(length, "check")} failed` : state;
}

function diagnosisReport(diagnosis: Diagnosis): Report {
  const { checks } = diagnosis;
  const text = () => lines(...checks.flatMap(checkLines), "", `The store is ${summaryOf(diagnosis)}.`);
  return { fields: diagnosis, text, exitCode: checks.some(isError) ? 1 : 0 };
}

async function gateReport({ location }: Invocation): Promise<Report> {
  const reason = reasonToSkip(location);
  if (reason) return { fields: { gate: "SKIP", reason, state: null, checks: [] }, text: () => `SKIP: ${reason}.` };
  const diagnosis = await diagnoseStore(location);
  const errors = diagnosis.checks.filter(isError);
  const gate = errors.length > 0 ? "FAIL" : "PASS";
  const text = () => lines(`${gate}: the store is ${summaryOf(diagnosis)}.`, ...errors.flatMap(checkLines));
  return { fields: { gate, ...diagnosis }, text, exitCode: errors.length > 0 ? 1 : 0 };
}

function outcomeLines({ plan, applied, seq }: Repaired): string[] {
  if (applied) return [`Repaired, and recorded in row ${seq}.`];
  if (!hasWork(plan)) return ["There is nothing that a repair can do."];
  if (seq !== null) return [`Dry run: nothing was written. The repair would be recorded in row ${seq}.`];
  return ["Nothing was changed. To apply exactly this plan, add:", `  --digest ${plan.digest} --reason "…"`];
}

function repairText(repaired: Repaired): string {
  const { moves, folders, acknowledge, redact, publish, left } = repaired.plan;
  const steps = [
    ...moves.map(({ from, to }) => `Move ${from} to ${to}`),
    ...folders.map((folder) => `Remove the emptied folder ${folder}`),
    ...acknowledge.map(({ message }) => `Acknowledge: ${message}`),
    ...redact.map((file) => `Remove the secrets from ${file}`),
    ...(publish ? ["Bring HEAD and the Merkle peaks up to the last row"] : []),
    ...left.map(({ path, reason }) => `Leave ${path}: ${reason}`),
  ].map(oneLine);
  return lines(...steps, steps.length > 0 && "", ...outcomeLines(repaired), `The store is ${repaired.state}.`);
}

async function repairReport(run: Invocation, request: RepairInput): Promise<Report> {
  const repaired = await repairStore(run.location, run.caller, request);
  const { plan, state, applied, seq } = repaired;
  const isRehearsed = !applied && seq !== null;
  return {
    fields: { ...repaired, digest: plan.digest, ...(request.dryRun && { dry_run: true }) },
    text: () => repairText(repaired),
    exitCode: state === "READY" || isRehearsed ? 0 : 1,
  };
}

export function addDoctor(program: Command, run: Invocation): void {
  const command = run
    .offerPersonalStore(program.command("doctor"))
    .description("check that the store is sound and that capture is working")
    .addOption(new Option("--gate", "for CI: print PASS, FAIL or SKIP").conflicts("repair"))
    .option("--repair", "show a plan that mends the store, with its digest")
    .option("--digest <digest>", "with --repair: approve the plan that has this digest, and apply it")
    .option("--reason <text>", "with --digest: why, for the ledger")
    // The page has the clients' checks from `status`, and their hooks need not be started twice.
    .addOption(new Option("--no-clients").hideHelp())
    .addOption(dryRunOption())
    .action(
      run.action(async ({ gate, repair, clients, personal: _, ...request }: Flags) => {
        if (repair) return repairReport(run, request);
        if (request.digest !== undefined || request.reason !== undefined) {
          throw new KedgeError("INVALID_INPUT", "--digest and --reason belong to a repair.", "Add --repair.");
        }
        return gate ? gateReport(run) : diagnosisReport(await diagnoseStore(run.location, { clients }));
      }),
    );
  examples(
    command,
    "kedge doctor",
    "kedge doctor --gate",
    "kedge doctor --repair",
    'kedge doctor --repair --digest DIGEST --reason "Filed the old ADRs"',
  );
}
