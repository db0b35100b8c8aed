// Lists, searches and the inbox over the project's store and the personal one together.
import type { BrowseInput } from "../../model/schemas/browse.ts";
import type { ListInput, RecallInput } from "../../model/schemas/memory.ts";
import { STOP_WORDS } from "../../recall/index/stop-words.ts";
import { termsOf } from "../../recall/index/terms.ts";
import { suspectedConflicts } from "../../recall/rules/conflicts.ts";
import { type UsersRule, usersRules } from "../../recall/rules/users-rules.ts";
import { isPersonal } from "../../store/home/index.ts";
import { type Browsed, browse, DEFAULT_PAGE } from "../memories/browse.ts";
import { listCandidates } from "../memories/inbox.ts";
import { list } from "../memories/list-and-show.ts";
import type { Hit, MemoryView } from "../memories/memory-view.ts";
import { DEFAULT_HITS, type Recalled, recall } from "../memories/recall.ts";
import { type Request, scopeOf } from "../request.ts";
import { type Places, type Query, readIn } from "./places.ts";

type Wanted = Pick<ListInput, "personal" | "file">;

/** Interleaves two ordered lists, and keeps the order of each. */
function interleave<Item>(own: Item[], others: Item[], isAhead: (other: Item, own: Item) => boolean): Item[] {
  const left = [...others];
  const merged: Item[] = [];
  for (const item of own) {
    while (left[0] && isAhead(left[0], item)) merged.push(left.shift() as Item);
    merged.push(item);
  }
  return [...merged, ...left];
}

const isNewer = (a: MemoryView, b: MemoryView): boolean => a.created_at > b.created_at;

/**
 * Each store's scores are relative to its own best match, so hits of two stores compare by the query's words in them.
 * Ties go to each store in turn, the project's first, so that neither crowds the other out.
 */
function coversMore(query: string): (other: Found, own: Found) => boolean {
  const wanted = new Set(termsOf(query, "query").filter((term) => !STOP_WORDS.has(term)));
  const covered = ({ id, key, title, snippet, tags }: Found): number => {
    if (query.trim() === id || query.trim() === key) return Infinity;
    return new Set(termsOf([title, snippet, ...tags].join(" ")).filter((term) => wanted.has(term))).size;
  };
  let ties = 0;
  return (other, own) => {
    const [theirs, ours] = [covered(other), covered(own)];
    return theirs > 0 && theirs === ours ? ties++ % 2 === 1 : theirs > ours;
  };
}
type Found = Pick<Hit, "id" | "key" | "title" | "snippet" | "tags">;

/** Nothing personal is anchored to a file. A broken personal store fails only a read of that store alone. */
async function readPersonal<Result>(places: Places, wanted: Wanted, query: Query<Result>): Promise<Result | undefined> {
  if (wanted.personal === false || wanted.file !== undefined) return undefined;
  const alone = wanted.personal && places.personal !== places.own && places.personal;
  return alone ? readIn(alone, query) : places.besideOwn(query);
}

const wantsOwn = ({ own }: Places, { personal }: Wanted): boolean =>
  personal === undefined || personal === isPersonal(own.storePaths);

function rulesIn(request: Request): UsersRule[] {
  const reader = { engine: request.engine, state: request.usage.use((state) => state), scope: scopeOf(request) };
  return [...usersRules(reader).rules, ...usersRules(reader, { isPublished: true }).rules];
}

/** Marks the rules that seem to contradict another, of either store. */
export async function withConflicts<View extends MemoryView>(places: Places, views: View[]): Promise<View[]> {
  if (!views.some(({ rule }) => rule)) return views;
  const rules = [...(await readIn(places.own, rulesIn)), ...((await places.besideOwn(rulesIn)) ?? [])];
  const conflicts = suspectedConflicts(rules);
  return views.map((view) => (conflicts.has(view.id) ? { ...view, may_conflict_with: conflicts.get(view.id) } : view));
}

/** A move leaves a forgotten copy with the same id, which need not be listed beside the memory. */
function withoutMovedCopies<View extends MemoryView>(views: View[]): View[] {
  const kept = new Set(views.flatMap(({ id, status }) => (status === "forgotten" ? [] : id)));
  return views.filter(({ id, status }) => status !== "forgotten" || (!kept.has(id) && kept.add(id)));
}

export async function listAll(places: Places, input: ListInput): Promise<MemoryView[]> {
  const query = (request: Request): Promise<MemoryView[]> => list(request, input);
  const own = wantsOwn(places, input) ? await readIn(places.own, query) : [];
  const all = interleave(own, (await readPersonal(places, input, query)) ?? [], isNewer);
  return withConflicts(places, withoutMovedCopies(all).slice(0, input.limit));
}

export async function inboxOfAll(places: Places): Promise<MemoryView[]> {
  const own = await readIn(places.own, listCandidates);
  return interleave(own, (await places.besideOwn(listCandidates)) ?? [], (other, one) => isNewer(one, other));
}

/** Adds the personal store's matches. It has no vectors, so it is searched by words. */
export async function withPersonalHits(places: Places, input: RecallInput, own: Recalled): Promise<Recalled> {
  const { query, limit = DEFAULT_HITS } = input;
  const found = await readPersonal(places, input, (request) =>
    recall(request, { ...input, near: [], method: "lexical" }),
  );
  if (!found) return own;
  const hits = interleave(own.hits, found.hits, coversMore(query)).slice(0, limit);
  return { ...own, hits, withheld: [...own.withheld, ...found.withheld], hidden: own.hidden + found.hidden };
}

async function browseWhole(request: Request, input: BrowseInput): Promise<Browsed["memories"]> {
  const memories: Browsed["memories"] = [];
  for (let cursor: number | null = 0; cursor !== null; ) {
    const page = await browse(request, { ...input, cursor, limit: undefined });
    memories.push(...page.memories);
    cursor = page.next;
  }
  return memories;
}

/** The personal memories are few, so the cursor passes over all of them first, and then over the project's. */
export async function browseAll(places: Places, input: BrowseInput): Promise<Browsed> {
  const { cursor = 0, limit = DEFAULT_PAGE, query } = input;
  const personal = (await readPersonal(places, input, (request) => browseWhole(request, input))) ?? [];
  const first = personal.slice(cursor, cursor + limit);
  const rest = { ...input, cursor: Math.max(0, cursor - personal.length), limit: limit - first.length };
  const { memories, next } = wantsOwn(places, input)
    ? await readIn(places.own, (request) => browse(request, rest))
    : { memories: [], next: null };
  const page = interleave(memories, first, query ? coversMore(query) : isNewer);
  return {
    memories: await withConflicts(places, withoutMovedCopies(page)),
    next: cursor + limit < personal.length ? cursor + limit : next === null ? null : personal.length + next,
  };
}
