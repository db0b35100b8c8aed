import type { Command } from "commander";
import type { Diagnosis } from "../../api/doctor.ts";
import type { Invocation } from "../invocation.ts";
import { examples } from "../options.ts";
import { lines } from "../present.ts";

function diagnosisText({ state, checks }: Diagnosis): string {
  const rows = checks.flatMap(({ id, ok, level, findings }) => [
    `${ok ? "ok  " : level === "warning" ? "warn" : "FAIL"}  ${id}`,
    ...findings.map(({ message, remedy }) => `      ${message} ${remedy}`.trimEnd()),
  ]);
  return lines(...rows, "", `The store is ${state}.`);
}

export function addDoctor(program: Command, run: Invocation): void {
  const command = program
    .command("doctor")
    .description("check that the store is sound and that capture is working")
    .action(
      run.action(async () => {
        const result = await run.withStore((store) => store.doctor());
        const isFailing = result.checks.some(({ ok, level }) => !ok && level !== "warning");
        return { fields: result, text: () => diagnosisText(result), exitCode: isFailing ? 1 : 0 };
      }),
    );
  examples(command, "kedge doctor");
}
