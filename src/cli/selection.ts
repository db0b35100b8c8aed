// The filter flags, and what the commands that change many memories share: choosing them, and saying what was done.
import type { Command } from "commander";
import type { MemoryView } from "../api/memories/memory-view.ts";
import type { MemoryChangeOptions } from "../api/memories/writing.ts";
import type { Batched } from "../api/places/batch.ts";
import type { Store } from "../api/store.ts";
import { KedgeError } from "../model/errors.ts";
import type { ListInput } from "../model/schemas/memory.ts";
import { plural } from "../model/text.ts";
import type { Invocation, Report } from "./invocation.ts";
import { kindNamed, kindOption } from "./options.ts";
import { DRY_RUN_NOTE, indented, lines, listText, redactionNote, someOf } from "./present.ts";

const FILTERS = {
  since: ["--since <when>", "saved since a date (2026-01-31) or a span ago (12h, 7d, 2w)"],
  until: ["--until <when>", "saved up to the end of a date, or up to a span ago"],
  tag: ["--tag <tag>", "with this tag"],
  author: ["--author <name>", 'by "owner", an agent, a teammate or a git author'],
  agent: ["--agent <name>", "that came through this client"],
  file: ["--file <path>", "anchored to this file, or in this folder"],
} as const;

const STATES = {
  stale: "that the code has outgrown",
  lapsed: "that an earlier version captured, and no hook gives now",
  forgotten: "that `kedge undo` can bring back",
  pinned: "that you have pinned",
  personal: "in your personal store",
};

export type Filters = Pick<ListInput, "kind" | keyof typeof FILTERS | keyof typeof STATES>;

/** Of a repeated flag only the last would count, which could match more than was meant. */
function once(value: string, earlier: string | undefined): string {
  if (earlier === undefined) return value;
  throw new KedgeError("INVALID_INPUT", "A filter is given twice.", "Give each once. A memory must pass all of them.");
}

export function withFilters(command: Command, ...states: (keyof typeof STATES)[]): Command {
  command.optionsGroup("Only the memories:");
  for (const [flags, help] of Object.values(FILTERS)) command.option(flags, help, once);
  command.addOption(kindOption().argParser((word: string, earlier?: string) => once(kindNamed(word), earlier)));
  for (const state of states) command.option(`--${state}`, STATES[state]);
  return command.optionsGroup("Options:");
}

export function filtersIn(flags: Filters): Filters | undefined {
  const given = Object.entries(flags).filter(([name]) => name === "kind" || name in FILTERS || name in STATES);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** The id, if the command is about one memory and so gives that memory's own result. */
export const onlyId = (ids: string[], flags: Filters): string | undefined =>
  ids.length === 1 && !filtersIn(flags) ? ids[0] : undefined;

/** Outside a project, ids may be personal ones. A filter reaches those only with `--personal`. */
export const withSelected = <Result>(
  run: Invocation,
  flags: Filters,
  work: (store: Store) => Promise<Result>,
): Promise<Result> => (filtersIn(flags) ? run.withStore(work, { personal: flags.personal }) : run.withHolder(work));

interface Chosen {
  ids: string[];
  options: MemoryChangeOptions;
  /** The matches that the command is not for. */
  skipped: { id: string; reason: string }[];
}

export interface Choosing {
  /** Added to the user's filters. */
  among?: Filters;
  /** Why a match is skipped. A memory that is named by its id is never skipped, and refuses the lot. */
  unfit?(memory: MemoryView): string | false | undefined;
}

export async function choose(
  store: Store,
  ids: string[],
  flags: Filters & { dryRun?: boolean },
  { among, unfit }: Choosing,
): Promise<Chosen> {
  const [filters, { dryRun }] = [filtersIn(flags), flags];
  if (ids.length > 0 === Boolean(filters))
    throw new KedgeError(
      "INVALID_INPUT",
      "Say which memories.",
      "Give their ids, or a filter such as --tag, but not both.",
    );
  if (!filters) return { ids, options: { dryRun }, skipped: [] };
  const matches = await store.list({ ...filters, ...among });
  const seen = matches.filter((memory) => !unfit?.(memory)).map(({ id, hash, status }) => ({ id, hash, status }));
  const skipped = matches.map((memory) => ({ id: memory.id, reason: unfit?.(memory) || "" }));
  return { ids: seen.map(({ id }) => id), options: { dryRun, seen }, skipped: skipped.filter(({ reason }) => reason) };
}

const MOST_SHOWN = 20;

export const skippedText = ({ skipped }: Chosen): string | false =>
  skipped.length > 0 &&
  lines(
    `Left out ${plural(skipped.length, "match", "matches")}:`,
    ...someOf(
      skipped.map(({ id, reason }) => `${id}  ${reason}`),
      MOST_SHOWN,
    ),
  );

type Result = Batched<{
  id: string;
  outcome?: string;
  redacted?: string[];
  proposal?: string | undefined;
  review?: string | null | undefined;
}>;

/** A dry run lists every memory that would change, and a real one the first few. */
export async function bulkReport<One extends Result>(
  store: Store,
  chosen: Chosen,
  results: One[],
  [verb, past]: [string, string],
  noteOn: (result: One) => string | false | undefined = () => false,
): Promise<Report> {
  const { dryRun } = chosen.options;
  const changed = results.filter(({ outcome, proposal }) => outcome !== "unchanged" && !proposal);
  const waiting = results.filter(({ proposal }) => proposal);
  const ids = changed.map(({ id }) => id).slice(0, dryRun ? undefined : MOST_SHOWN);
  const rows = listText(await store.list({ ids, all: true, across_agents: true }));
  const batch = changed.length + waiting.length > 0 ? results[0]?.batch : undefined;
  const notes = changed.flatMap((one) => noteOn(one) || []);
  const count = plural(changed.length, "memory", "memories");
  const text = lines(
    results.length + chosen.skipped.length === 0
      ? "No memory matches."
      : `${dryRun ? `Would ${verb}` : past} ${count}${rows ? ":" : "."}`,
    rows !== "" && indented(rows),
    changed.length > ids.length && `  and ${changed.length - ids.length} more`,
    ...someOf(notes, dryRun ? Infinity : MOST_SHOWN).map((note) => note.trim()),
    waiting.length > 0 &&
      `${plural(waiting.length, "change waits", "changes wait")} for the user in \`kedge inbox\`, because ${waiting[0]?.review}.`,
    skippedText(chosen),
    redactionNote([...new Set(results.flatMap(({ redacted = [] }) => redacted))]),
    dryRun ? DRY_RUN_NOTE : batch && `\`kedge undo ${batch}\` takes this back.`,
  );
  return { fields: { results, skipped: chosen.skipped, batch, dry_run: dryRun }, text: () => text };
}
