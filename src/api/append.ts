// `appendToStore`: records a workflow's step on a BRAIN store's ledger, as CyberOS's memory-append.mjs does.
import { toNs } from "../ledger/nanoseconds.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { type AppendInput, appendSchema } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { appendRow, type Base, planAppend, workflowRow } from "../store/brain/index.ts";
import { readSettings } from "../store/home/index.ts";
import { environmentOf, locateStore, type StoreLocation } from "./locate.ts";

export interface Appended {
  store: string;
  seq: number;
  chain: string;
  prev_chain: string;
  kind: string;
  path: string;
  actor: string;
  /** Whether there was no store yet. */
  bootstrap: boolean;
  /** Says that HEAD was behind the rows, if it was. */
  head_note: string | null;
  /** Why peaks.bin could not be written. The row is stored all the same. */
  peaks_error: string | null;
}

function timeOf(now: string | undefined): bigint {
  // Not `parseTime`: the same text must give the same row as in CyberOS's appender, where no zone means local time.
  const ms = now ? Date.parse(now) : Date.now();
  if (!Number.isNaN(ms)) return toNs(ms);
  const remedy = "Give --now or CYBEROS_NOW in ISO 8601, such as 2026-01-31T09:30:00Z.";
  throw new KedgeError("INVALID_INPUT", "The time cannot be read.", remedy);
}

function headNote({ head, tip }: Base): string | null {
  if (head === undefined || head === tip.seq) return null;
  return `HEAD is at ${head}, behind the ledger's last row, ${tip.seq}. An append brings it forward.`;
}

/** Records a step of a workflow on the ledger of any BRAIN store, which is made if it is missing. */
export async function appendToStore(options: AppendInput & StoreLocation): Promise<Appended> {
  try {
    const { kind, payload, actor, now, dryRun } = validate(appendSchema, options);
    const here = environmentOf(options);
    const storePaths = locateStore(here);
    const redact = createRedactor(readSettings(storePaths.home, storePaths).redact);
    const row = workflowRow(kind, payload, actor || here.env.CYBEROS_ACTOR || "doc-driven", redact);
    const tsNs = timeOf(now || here.env.CYBEROS_NOW);
    const { base, tip, peaksFailure } = await (dryRun ? planAppend : appendRow)(storePaths, row, tsNs);
    return {
      store: here.named ?? storePaths.root,
      seq: tip.seq,
      chain: tip.chain,
      prev_chain: base.tip.chain,
      kind,
      path: row.path,
      actor: row.actor,
      bootstrap: base.head === undefined,
      head_note: headNote(base),
      peaks_error: peaksFailure?.message ?? null,
    };
  } catch (error) {
    throw toKedgeError(error);
  }
}
