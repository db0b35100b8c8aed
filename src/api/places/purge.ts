// Purges a memory in its own store, and in each that it was moved from or to.
import { type Caller, ownerOnly } from "../../model/caller.ts";
import type { PurgeInput } from "../../model/schemas/memory.ts";
import { type Passages, remainsOf } from "../../store/erasure/index.ts";
import {
  type Copy,
  copiesOf,
  EVERY_AGENT,
  findMemory,
  parseMemory,
  type StoreEngine,
  storedMemory,
} from "../../store/index.ts";
import { oncePerSession, type Purged, purge } from "../memories/purge.ts";
import type { Request } from "../request.ts";
import { copiesLeft, readCopy } from "./copies.ts";
import { type Places, readIn } from "./places.ts";

interface Copies {
  found: Copy[];
  /** Those in a store that cannot be read or written, with the error. */
  left: [Copy, unknown][];
}

/**
 * Follows the moves from store to store. A row's pointer does not survive a restore, and a move that a crash cut short
 * left none behind, so each id that has been personal is looked for in every store of this home.
 */
async function findCopies(places: Places, first: Copy): Promise<Copies> {
  const personal = places.personalPaths.root;
  const waiting = await places.besideOwn(
    ({ engine }) =>
      engine.catalog
        .memories(EVERY_AGENT, { status: "candidate" })
        .filter((entry) => storedMemory(engine, entry)?.extra?.project_copies?.includes(first.id)),
    { dryRun: true },
  );
  const queue = [first, ...[first, ...(waiting ?? [])].map(({ id }) => ({ root: personal, id }))];
  const named: Copy[] = [];
  const seen: Copy[] = [];
  const copies: Copies = { found: [], left: [] };
  for (const copy of queue) {
    const isThis = ({ root, id }: Copy): boolean => root === copy.root && id === copy.id;
    if (seen.some(isThis)) continue;
    seen.push(copy);
    const next = await readCopy(places, copy, copiesOf, named.some(isThis)).catch((error) => {
      if (copy === first) throw error;
      copies.left.push([copy, error]);
    });
    if (!next) continue;
    if (copy !== first) copies.found.push(copy);
    named.push(...next);
    const ids = copy.root === personal || next.length > 0 ? [copy, ...next].map(({ id }) => id) : [];
    queue.push(...next, ...places.roots.flatMap((root) => ids.map((id) => ({ root, id }))));
  }
  return copies;
}

/** A personal rule was often first typed in a project, so both stores may have its words, under different ids. */
function holdersOf({ revisions }: StoreEngine, passages: Passages): string[] {
  const ids = new Set<string>();
  revisions.each((content) => {
    const memory = parseMemory(content);
    if (memory && passages.foundIn(`${memory.title}\n${memory.body}`).length > 0) ids.add(memory.id);
  });
  return [...ids];
}

function together(first: Purged, others: Purged[]): Purged {
  const all = [first, ...others];
  const union = (list: (one: Purged) => string[]): string[] => [...new Set(all.flatMap(list))];
  const shared_with = all.find((one) => one.shared_with)?.shared_with;
  return {
    ...first,
    erased: union((one) => one.erased),
    candidates: union((one) => one.candidates),
    episodes: union((one) => one.episodes),
    kept_by: union((one) => one.kept_by),
    purged_transcripts: union((one) => one.purged_transcripts),
    dreams: union((one) => one.dreams),
    quarantined: union((one) => one.quarantined),
    pending: all.reduce((sum, { pending }) => sum + pending, 0),
    transcripts: oncePerSession(all.flatMap((one) => one.transcripts)),
    ...(all.some((one) => one.titles) && { titles: Object.assign({}, ...all.map((one) => one.titles)) }),
    ...(shared_with && { shared_with }),
  };
}

/** The memory itself goes last, so that after a crash it is still there to be purged again. */
export async function purgeEverywhere(
  places: Places,
  caller: Caller,
  id: string,
  input: PurgeInput,
  dryRun: boolean,
): Promise<Purged> {
  ownerOnly(caller, "purge a memory");
  const holder = await places.holderOf(id, { dryRun });
  const purgeIt = (dryRun: boolean) => holder.call((request) => purge(request, id, input, dryRun), { dryRun });
  const { found, left } = await findCopies(places, { root: holder.storePaths.root, id });
  if (found.length + left.length === 0 && !places.personal) return purgeIt(dryRun);

  // A refusal must come before any other store is changed.
  await purgeIt(true);
  const passages = await readIn(
    holder,
    ({ engine }) => remainsOf(engine, findMemory(engine, EVERY_AGENT, id)).passages,
    { dryRun },
  );
  const holdersIn = ({ engine }: Request): string[] => holdersOf(engine, passages);
  const holders = await (holder === places.own
    ? places.besideOwn(holdersIn, { dryRun })
    : readIn(places.own, holdersIn, { dryRun }));
  const others: Purged[] = [];
  for (const copy of found) {
    await places
      .at(copy.root)
      .call(async (request) => others.push(await purge(request, copy.id, input, dryRun)), { dryRun })
      .catch((error) => left.push([copy, error]));
  }
  const all = together(await purgeIt(dryRun), others);
  if (left.length > 0 && !dryRun)
    throw copiesLeft(`${id} is erased, but not everywhere.`, left, "run this purge again");
  const gone = [id, ...found.map((copy) => copy.id), ...all.candidates, ...all.episodes];
  const shown = ({ id, root }: Copy) => ({ id, store: root });
  return {
    ...all,
    kept_by: [...new Set([...all.kept_by, ...(holders ?? [])])].filter((other) => !gone.includes(other)),
    ...(found.length > 0 && { copies: found.map(shown) }),
    ...(left.length > 0 && { unreachable: left.map(([copy]) => shown(copy)) }),
  };
}
