// Sends new memories, and changes to many memories, to the store that each belongs in.
import { KedgeError } from "../../model/errors.ts";
import { memoryChangeOptionsSchema, type RememberRequest } from "../../model/schemas/memory.ts";
import { validate } from "../../model/schemas/validate.ts";
import { isPersonal } from "../../store/home/index.ts";
import type { Decided } from "../../store/index.ts";
import { decide } from "../memories/inbox.ts";
import type { MemoryChangeOptions } from "../memories/writing.ts";
import type { Request } from "../request.ts";
import { absorbProjectCopies } from "./move.ts";
import { type Place, type Places, readIn } from "./places.ts";

/** A correction goes where the memory that it corrects is. */
async function isForPersonal(places: Places, input: RememberRequest, options?: MemoryChangeOptions): Promise<boolean> {
  const { personal, supersedes: id } = input;
  if (id === undefined) return personal ?? isPersonal(places.own.storePaths);
  const holder = await places.holderOf(id, options);
  const isThere = isPersonal(holder.storePaths);
  if (personal === undefined || personal === isThere) return isThere;
  // An id that no store has is the save's to refuse.
  if (!(await readIn(holder, ({ engine }) => engine.catalog.memoryById(id), options))) return personal;
  throw new KedgeError(
    "CONFLICT",
    `${id} is ${isThere ? "personal" : "the project's"}, and only a memory of the same store can supersede it.`,
    `Leave out "supersedes", or have the owner run \`kedge move ${id} ${isThere ? "--project" : "--personal"}\` first.`,
  );
}

/** A batch is saved whole or not at all, which only one ledger can promise. */
export async function placeToSave(
  places: Places,
  inputs: RememberRequest[],
  options?: MemoryChangeOptions,
): Promise<Place> {
  const wanted = new Set<boolean>();
  for (const input of inputs) wanted.add(await isForPersonal(places, input, options));
  if (wanted.size > 1)
    throw new KedgeError("INVALID_INPUT", "The batch mixes personal memories and others.", "Save them in two batches.");
  if (wanted.has(true)) return places.personalToSaveIn(options);
  if (!isPersonal(places.own.storePaths)) return places.own;
  throw new KedgeError("INVALID_INPUT", "Only the personal store is open.", "Open the project's store to save there.");
}

/** Changes some memories of one store in one commit, and gives a result for each, in order. */
export type Act<Result> = (request: Request, ids: string[], options: MemoryChangeOptions) => Promise<Result[]>;

/** Where there are two stores, both are asked before either is changed, so that a refusal changes nothing. */
export async function inAllOrNone<Result>(
  involved: Place[],
  { dryRun }: MemoryChangeOptions,
  act: (place: Place, dryRun: boolean | undefined) => Promise<Result>,
): Promise<Result[]> {
  if (involved.length > 1 && !dryRun) for (const place of involved) await act(place, true);
  const results: Result[] = [];
  for (const place of involved) results.push(await act(place, dryRun));
  return results;
}

export async function actInPlaces<Result>(
  places: Places,
  given: string[],
  act: Act<Result>,
  options: MemoryChangeOptions = {},
): Promise<Result[]> {
  const { seen = [] } = validate(memoryChangeOptionsSchema, options);
  const ids = [...new Set(given)];
  const holders = await places.holdersOf([...ids, ...seen.map(({ id }) => id)], options);
  const involved = holders.size > 0 ? [...new Set(holders.values())] : [places.own];
  const results = await inAllOrNone(involved, options, (place, dryRun) => {
    const isHere = (id: string): boolean => holders.get(id) === place;
    const own = { ...options, dryRun, seen: seen.filter(({ id }) => isHere(id)) };
    return place.call((request) => act(request, ids.filter(isHere), own), own);
  });
  return ids.map((id) => results[involved.indexOf(holders.get(id) as Place)]?.shift() as Result);
}

export async function decideInPlaces(
  places: Places,
  decision: "accept" | "reject",
  ids: string[],
  options: MemoryChangeOptions = {},
): Promise<Decided[]> {
  let personal: string[] = [];
  const act: Act<Decided> = (request, here, own) => {
    if (isPersonal(request.engine.storePaths)) personal = here;
    return decide(request, decision, here, own);
  };
  const decided = await actInPlaces(places, ids, act, options);
  if (decision === "accept" && !options.dryRun) await absorbProjectCopies(places, personal);
  return decided;
}
