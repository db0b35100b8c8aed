// `kedge transcript`: starts, appends to, ends, reads, lists and purges Kedge's turn-by-turn records of sessions.
import { type Command, Option } from "commander";
import type { Transcript } from "../../api/transcripts.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { ROLES, type Role, TRANSCRIPT_CLASSES, type TranscriptClass } from "../../model/vocabulary.ts";
import type { Turn } from "../../store/transcripts/index.ts";
import { confirmPurge } from "../confirm.ts";
import type { Invocation, Report } from "../invocation.ts";
import { bodyFrom, dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, redactionNote, table } from "../present.ts";

interface Flags {
  id?: string;
  classification?: TranscriptClass;
  retentionDays?: number;
  role: Role;
  reason?: string;
  yes?: boolean;
  dryRun?: boolean;
}

function written(fields: object, dryRun: boolean | undefined, ...text: (string | false)[]): Report {
  return { fields: { ...fields, dry_run: dryRun }, text: () => lines(...text, dryRun && DRY_RUN_NOTE) };
}

function addWriting(transcript: Command, run: Invocation): void {
  transcript
    .command("start")
    .description("begin a transcript, and make it the active one")
    .argument("[id]", "the default is a new one")
    .addOption(new Option("--classification <class>", "restricted encrypts each turn").choices(TRANSCRIPT_CLASSES))
    .option("--retention-days <days>", "keep its turns this long (default: the setting transcript_days)", Number)
    .addOption(dryRunOption())
    .action(
      run.action(async (id: string | undefined, { classification, retentionDays, dryRun }: Flags) => {
        const input = { id, classification, retention_days: retentionDays };
        const result = await run.withStore((store) => store.transcripts.start(input, { dryRun }), { create: true });
        return written(result, dryRun, `${dryRun ? "Would start" : "Started"} the transcript ${result.session_id}.`);
      }),
    );
  transcript
    .command("append")
    .description("add a turn; secrets are removed first")
    .argument("<text>", 'or "-" to read it from stdin')
    .addOption(new Option("--role <role>", "who is speaking").choices(ROLES).default("user"))
    .option("--id <id>", "the default is the active transcript")
    .addOption(dryRunOption())
    .action(
      run.action(async (text: string, { id, role, dryRun }: Flags) => {
        const input = { id, role, content: await bodyFrom(text, LIMITS.turnBytes) };
        const result = await run.withStore((store) => store.transcripts.append(input, { dryRun }));
        const done = `${dryRun ? "Would add" : "Added"} turn ${result.turn_seq} to ${result.session_id}.`;
        return written(result, dryRun, done, redactionNote(result.redacted));
      }),
    );
  transcript
    .command("end")
    .description("close and compress a transcript, or clear a marker that a crash left")
    .argument("[id]", "the default is the active transcript")
    .option("--reason <text>", "kept on the ledger for good")
    .addOption(dryRunOption())
    .action(
      run.action(async (id: string | undefined, { reason, dryRun }: Flags) => {
        const result = await run.withStore((store) => store.transcripts.end({ id, reason }, { dryRun }));
        const done = result.session_id
          ? `${dryRun ? "Would end" : "Ended"} ${result.session_id}, with ${plural(result.turns_count, "turn")}.`
          : `${dryRun ? "Would clear" : "Cleared"} a marker that named no open transcript.`;
        return written(result, dryRun, done);
      }),
    );
  transcript
    .command("purge")
    .description("erase one transcript's turns now, for good")
    .argument("<id>")
    .option("--yes", "do not ask")
    .addOption(dryRunOption())
    .action(
      run.action(async (id: string, { yes, dryRun }: Flags) => {
        await run.withStore(async ({ transcripts }) => {
          await transcripts.purge(id, { dryRun: true });
          if (dryRun) return;
          if (!yes) await confirmPurge(run, `Would erase all turns of the transcript ${id}.`);
          await transcripts.purge(id);
        });
        return written({ purged: [id] }, dryRun, `${dryRun ? "Would purge" : "Purged"} the transcript ${id}.`);
      }),
    );
  transcript
    .command("purge-expired")
    .description("erase the turns of transcripts that are past their retention")
    .option("--retention-days <days>", "use this instead of each one's own", Number)
    .addOption(dryRunOption())
    .action(
      run.action(async ({ retentionDays: retention_days, dryRun }: Flags) => {
        const purged = await run.withStore((store) => store.transcripts.purgeExpired({ retention_days }, { dryRun }));
        const done = `${dryRun ? "Would purge" : "Purged"} ${plural(purged.length, "transcript")}.`;
        return written({ purged }, dryRun, done, ...purged.map((id) => `  ${id}`));
      }),
    );
}

const rowOf = ({ session_id, started_at, actor, classification, turns_count, state, active }: Transcript): string[] => [
  session_id,
  started_at,
  actor,
  classification,
  plural(turns_count, "turn"),
  active ? "active" : state,
];

/** Indented, so that no line of a turn can pass for the heading of another. */
const turnText = ({ turn_seq, role, ts, content }: Turn): string =>
  `${turn_seq}  ${role}, ${ts}\n${content.replace(/^/gm, "    ")}`;

function addReading(transcript: Command, run: Invocation): void {
  transcript
    .command("read")
    .description("print a transcript's turns")
    .argument("<id>")
    .option("--from <turn>", "the first turn", Number)
    .option("--to <turn>", "the last turn", Number)
    .action(
      run.action(async (id: string, range: { from?: number; to?: number }) => {
        const result = await run.withStore((store) => store.transcripts.read({ id, ...range }));
        const text = (): string => [table([rowOf(result.transcript)]), ...result.turns.map(turnText)].join("\n\n");
        return { fields: result, text };
      }),
    );
  transcript
    .command("list", { isDefault: true })
    .description("list the transcripts, newest first")
    .action(
      run.action(async () => {
        const transcripts = await run.withStore((store) => store.transcripts.list());
        return { fields: { transcripts }, text: () => table(transcripts.map(rowOf)) || "No transcripts." };
      }),
    );
}

export function addTranscript(program: Command, run: Invocation): void {
  const transcript = program
    .command("transcript")
    .summary("record sessions turn by turn")
    .description(
      "Record sessions turn by turn. To record your agents' sessions, set `transcripts` with `kedge config`.",
    );
  addWriting(transcript, run);
  addReading(transcript, run);
  examples(
    transcript,
    "kedge transcript start deploy-42",
    'kedge transcript append --role user "Why did staging fail?"',
    "kedge transcript end",
    "kedge transcript read deploy-42",
  );
}
