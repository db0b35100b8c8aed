// Words what `init` and `uninstall` did, or would do, to each client's settings.
import type { SetupResult } from "../api/project.ts";
import type { Report } from "./invocation.ts";
import { DRY_RUN_NOTE, lines } from "./present.ts";

export function clientLines({ clients }: SetupResult, changed: string, otherwise = "already connected"): string[] {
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

export function plannedReport(result: SetupResult, state: "on" | "off", change: string): Report {
  const text = (): string =>
    lines(
      `Kedge would be ${state} for ${result.project}.`,
      ...clientLines(result, change, state === "off" ? "left as it is" : undefined),
      DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: true }, text };
}
