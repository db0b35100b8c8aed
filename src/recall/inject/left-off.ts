// Where work left off, as a new session is told it.
import { anchorsOf } from "../../code/anchor-index.ts";
import { integrationTips, refFiles, refTables } from "../../code/map/refs.ts";
import { WorkTree } from "../../code/tree/work-tree.ts";
import type { MemoryEntry } from "../../store/catalog.ts";
import type { Project } from "../../store/project.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { episodeGist } from "../episode-text.ts";
import { entryLine, withWarning } from "../fence.ts";
import { type LeftOff, leftOffIn } from "../left-off.ts";
import type { Listener, Offer } from "./pack.ts";

const TURNS_LOOKED_BACK = 5;
const GIST_CHARS = 600;

/** The episodes that lead up to one in its session, the latest first. Those that were forgotten or rewound are left out. */
function turnsUpTo({ storage: { catalog }, scope }: Listener, id: string): MemoryEntry[] {
  const everyAgent = { ...scope, acrossAgents: true };
  const [last] = catalog.memories(everyAgent, "m.id = ?", id);
  const turns = `m.session = ? AND m.kind = 'episode' AND +m.status = 'active' AND m.doc <= ?
    ORDER BY m.doc DESC LIMIT ${TURNS_LOOKED_BACK}`;
  return last?.session ? catalog.memories(everyAgent, turns, last.session, last.doc) : [];
}

/** An episode's other anchors were found in its words. */
const editsOf = ({ storage }: Listener, { doc }: MemoryEntry) =>
  anchorsOf(storage.catalog.db, doc).filter(({ auto }) => !auto);

/** Whether another branch's work goes on here: it was renamed or deleted, or its last edit has been merged. */
function goesOnHere(listener: Listener, { git, top }: Project, branch: string, work: LeftOff): boolean {
  // A branch whose name held a secret is recorded under another, by which it cannot be looked up.
  if (!git || !work.branch || work.branch.includes("~") || refTables(git.commonDir)) return false;
  const read = refFiles(git.commonDir);
  const tip = read(`refs/heads/${work.branch}`);
  if (!tip) return true;
  const [integration] = integrationTips(read, listener.storage.settings.integration_branch);
  // A branch that has just been made from it is for other work.
  if (tip === read(`refs/heads/${branch}`) && integration?.branch !== branch) return false;
  const edits = turnsUpTo(listener, work.memory_id)
    .map((turn) => editsOf(listener, turn))
    .find(({ length }) => length > 0);
  const tree = new WorkTree(top);
  return !!edits?.every(({ path, hash }) => {
    const file = tree.read(path);
    return file.kind === "file" && file.hash === hash;
  });
}

function episodeOffer({ storage, judge }: Listener, entry: MemoryEntry, lead: string): Offer[] {
  const memory = vouchedMemory(storage, entry);
  const verdict = memory && judge.judge(memory.anchors);
  const gist = memory && episodeGist(memory, GIST_CHARS);
  if (!memory || !gist || !verdict || verdict.freshness === "stale") return [];
  return [{ entry, line: entryLine(memory, withWarning(`${lead} ${gist}`, verdict)) }];
}

/** The latest episode of this line of work, whichever agent's it is, and the last edit if it ended in talk. */
export function leftOffOffers(listener: Listener, project: Project, branch = ""): Offer[] {
  for (const work of leftOffIn(listener.state, project.top, branch)) {
    if (work.branch !== branch && !goesOnHere(listener, project, branch, work)) continue;
    const turns = turnsUpTo(listener, work.memory_id);
    const [last] = turns;
    if (!last) continue;
    const offers = episodeOffer(listener, last, "Where work left off.");
    const edit = offers.length > 0 && turns.find((turn) => editsOf(listener, turn).length > 0);
    return edit && edit !== last ? [...offers, ...episodeOffer(listener, edit, "The last edit before that.")] : offers;
  }
  return [];
}
