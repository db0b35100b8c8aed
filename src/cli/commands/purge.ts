import type { Purged } from "../../api/memories/purge.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { confirmPurge } from "../confirm.ts";
import type { Invocation, Report } from "../invocation.ts";
import { DRY_RUN_NOTE, lines, redactionNote } from "../present.ts";

export interface PurgeFlags {
  reason?: string;
  allMatches?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

function purgedText(purged: Purged, isDone: boolean): string {
  const { id, erased, candidates, episodes, kept_by, purged_transcripts, transcripts, redacted } = purged;
  const { dreams, quarantined, pending, titles } = purged;
  const list = (heading: string, items: string[]): string | false =>
    items.length > 0 && lines(heading, ...items.map((item) => `  ${item}  ${titles?.[item] ?? ""}`.trimEnd()));
  const places = (copies: Purged["copies"] = []): string[] => copies.map(({ id, store }) => `${id} in ${store}`);
  return lines(
    `${isDone ? "Erased" : "Would erase"} ${id} for good, from:`,
    ...erased.map((place) => `  ${place}`),
    purged.shared_with && `  the hub and every member of ${purged.shared_with}, at their next sync`,
    list("These copies in other stores go with it:", places(purged.copies)),
    list("These copies stay until their store is mended:", places(purged.unreachable)),
    list("These candidates came from it, and go with it:", candidates),
    list("These captured episodes repeat it, and go with it:", episodes),
    list("These transcripts hold it, and go with it:", purged_transcripts),
    list("These dreams name or quote it, and go with it:", dreams),
    list("These outside changes hold it, and leave quarantine with it:", quarantined),
    pending > 0 &&
      `It is also blanked in ${plural(pending, "turn or finding that waits", "turns or findings that wait")} to be saved.`,
    kept_by.length > 0 && `These memories hold some of the same words, and stay: ${kept_by.join(", ")}.`,
    purged.published &&
      "It was published. Delete its file under .kedge/, or the team still gets it. A purge cannot reach git's history.",
    `Kedge cannot erase backups, exports or your clients' session logs${transcripts.length > 0 ? ". These may hold it:" : "."}`,
    ...transcripts.map(({ agent, session, path }) => `  ${agent}: ${path ?? `session ${session}`}`),
    redactionNote(redacted),
  );
}

/** `forget --purge`. */
export async function purge(
  run: Invocation,
  id: string,
  { reason, allMatches, yes, dryRun }: PurgeFlags,
): Promise<Report> {
  ownerOnly(run.caller, "purge a memory");
  if (reason === undefined) {
    throw new KedgeError("INVALID_INPUT", "A purge needs a reason.", "Give one with --reason. It stays on the ledger.");
  }
  const result = await run.withHolder(async (store) => {
    if (!yes && !dryRun) {
      const planned = await store.purge(id, { reason, all_matches: allMatches }, { dryRun: true });
      await confirmPurge(run, purgedText(planned, false));
    }
    return store.purge(id, { reason, all_matches: allMatches }, { dryRun });
  });
  const text = (): string => lines(purgedText(result, !dryRun), dryRun && DRY_RUN_NOTE);
  return { fields: { ...result, dry_run: dryRun }, text };
}
