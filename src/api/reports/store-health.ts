// Runs the checks of `doctor` and of a review scan for `status`, and adds one of its own for damaged revisions.

import { type Judged, judge } from "../../doctor/judge-invariants.ts";
import { surveyStore } from "../../doctor/survey.ts";
import { type Problem, systemCode, toKedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { compareWithLedger, type Finding } from "../../review/compare-with-ledger.ts";
import { readPage } from "../../review/file-pages.ts";
import { lostForgets, lostSave } from "../../review/lost-writes.ts";
import { ownershipRefusal } from "../../store/home/index.ts";
import { EVERY_AGENT, readVerified, type StoreEngine } from "../../store/index.ts";
import { checkBetweenWrites, withheldRemedy } from "../../store/maintenance.ts";
import { noteClean, takeStamp, wasClean } from "../memories/clean-stamp.ts";

const SHOWN = 5;
const WRITER_WAIT_MS = 5000;

interface Withheld {
  id: string;
  reason: string;
}

export interface StoreHealth {
  withheld: Withheld[];
  problems: Problem[];
  warnings: Problem[];
}

/** The first few, and a count of the rest. */
function abridged(all: Problem[], remedy: string): Problem[] {
  const rest = all.length - SHOWN;
  return rest > 0 ? [...all.slice(0, SHOWN), { message: `And ${rest} more of that kind.`, remedy }] : all;
}

/** The memories that a read would refuse, by their paths. */
function findWithheld(engine: StoreEngine): Map<string, Withheld & { isCaptured: boolean }> {
  const doubted = engine.catalog.memories(EVERY_AGENT).flatMap((entry) => {
    const reason = entry.live ? readVerified(engine, entry).doubt : undefined;
    return reason ? [[entry.path, { id: entry.id, reason, isCaptured: entry.change_id !== null }] as const] : [];
  });
  return new Map(doubted);
}

const listWithheld = (engine: StoreEngine): Withheld[] =>
  [...findWithheld(engine).values()].map(({ id, reason }) => ({ id, reason }));

function outsideChange({ path, recorded }: Finding): Problem {
  const how = recorded ? "was changed outside Kedge" : "has no row on the ledger, and is not served";
  return { message: `${path} ${how}.`, remedy: "Run `kedge review scan --capture`, then `kedge review`." };
}

function scanFiles(engine: StoreEngine): Omit<StoreHealth, "warnings"> {
  const withheld = findWithheld(engine);
  const { files, unavailable } = readPage(engine, { within: "", after: "", limit: 2 ** 31 });
  // The files of the memories that are served have just been read.
  const doubtful = files.filter(([path, entry]) => !(entry?.id && entry.live) || withheld.has(path));
  const lost = lostForgets(engine);
  const changed: Problem[] = [];
  for (const [path, entry] of doubtful) {
    const finding = compareWithLedger(engine, path, entry);
    const save = finding && lostSave(engine, finding);
    const memory = withheld.get(path);
    if (save) lost.push(save);
    else if (memory && !memory.isCaptured) {
      changed.push({ message: `${memory.id} is withheld: ${memory.reason}.`, remedy: withheldRemedy(memory.id) });
    } else if (finding) changed.push(outsideChange(finding));
  }
  const unseen = unavailable.map(({ path, reason }) => ({ message: `${path} was not checked.`, remedy: reason }));
  const pending = engine.catalog.reviews.countPending();
  const waiting = `${plural(pending, "outside change waits", "outside changes wait")} for review.`;
  return {
    withheld: [...withheld.values()].map(({ id, reason }) => ({ id, reason })),
    problems: [
      ...[lost, changed, unseen].flatMap((all) => abridged(all, "`kedge review` lists them.")),
      ...(pending > 0 ? [{ message: waiting, remedy: "Run `kedge review`." }] : []),
    ],
  };
}

function breachesAt(level: "error" | "warning", judged: Judged[]): Problem[] {
  return judged.flatMap(({ invariant, breaches = [] }) => {
    const all = breaches.map(({ message, remedy = invariant.remedy }) => ({ message, remedy }));
    return invariant.level === level ? abridged(all, "`kedge doctor` lists them.") : [];
  });
}

/** Damaged revisions stop every write, and no ordinary read would reveal them. */
function revisionFaults({ revisions }: StoreEngine): Problem[] {
  try {
    revisions.each(() => {});
    return [];
  } catch (error) {
    if (systemCode(error) !== "STORE_DAMAGED") throw error;
    return [toKedgeError(error)];
  }
}

function inspect(engine: StoreEngine): StoreHealth {
  const { withheld, problems } = scanFiles(engine);
  // `status` names a temporary folder beside the store's path, and the scan has better remedies for files.
  const saidAlready = [
    "layout-no-sandbox-path",
    ...(problems.length > 0 ? ["files-match-ledger", "quarantine-reviewed"] : []),
  ];
  const judged = judge({ ...surveyStore(engine.storePaths), openIndex: engine.catalog.db }).filter(
    ({ invariant }) => !saidAlready.includes(invariant.id),
  );
  return {
    withheld,
    problems: [...breachesAt("error", judged), ...revisionFaults(engine), ...problems],
    warnings: breachesAt("warning", judged),
  };
}

/** A check that could not be finished is reported too, or it would pass for one that found nothing. */
export async function readStoreHealth(engine: StoreEngine): Promise<StoreHealth> {
  const notOurs = ownershipRefusal(engine.storePaths);
  // Every other finding would be a symptom of the wrong owner, with a remedy that fails.
  if (notOurs) return { withheld: listWithheld(engine), problems: [notOurs], warnings: [] };
  try {
    const stamp = takeStamp(engine);
    if (wasClean(engine, stamp)) return { withheld: [], problems: [], warnings: [] };
    const health = await checkBetweenWrites(engine.storePaths, WRITER_WAIT_MS, () => inspect(engine));
    if (health.problems.length + health.warnings.length === 0) noteClean(engine, stamp);
    return health;
  } catch (error) {
    if (!systemCode(error)) throw error;
    const { code, message, remedy } = toKedgeError(error);
    const unchecked = [{ message: `The store's files were not all checked. ${message}`, remedy }];
    const isTransient = code === "LOCKED";
    return {
      withheld: listWithheld(engine),
      problems: isTransient ? [] : unchecked,
      warnings: isTransient ? unchecked : [],
    };
  }
}
