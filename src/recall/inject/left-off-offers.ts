// Where work left off, as a new session is told it.

import { anchorsOf } from "../../code/anchor-index.ts";
import { integrationTips, refFiles, refTables } from "../../code/map/refs.ts";
import { WorkTree } from "../../code/tree/work-tree.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { Project } from "../../store/home/index.ts";
import { type MemoryEntry, verifiedMemory } from "../../store/index.ts";
import { episodeGist, episodeParts } from "../episodes/episode-text.ts";
import { type LeftOff, leftOffIn } from "../episodes/left-off.ts";
import { entryLine, withWarning } from "./fence.ts";
import type { InjectionTarget, Offer } from "./pack.ts";

const TURNS_LOOKED_BACK = 12;
const GIST_CHARS = { last: 650, main: 400 };

/** The episodes that lead up to one in its session, the latest first. Those that were forgotten or rewound are left out. */
function turnsUpTo({ engine: { catalog }, scope }: InjectionTarget, id: string): MemoryEntry[] {
  const everyAgent = { ...scope, acrossAgents: true };
  const last = catalog.memory(everyAgent, { id });
  if (!last?.session) return [];
  const turns = { session: last.session, kind: "episode", status: "active", beforeDoc: last.doc + 1 } as const;
  return catalog.memories(everyAgent, { ...turns, order: "last saved", limit: TURNS_LOOKED_BACK });
}

/** The anchors of the files that an episode edited. Its `auto` anchors were only found in its words. */
const editsOf = ({ engine }: InjectionTarget, { doc }: MemoryEntry) =>
  anchorsOf(engine.catalog.db, doc).filter(({ auto }) => !auto);

/** Whether another branch's work goes on here: its session moved here, it was renamed, or its last edit was merged. */
function goesOnHere(target: InjectionTarget, { git, top }: Project, branch: string, work: LeftOff): boolean {
  const session = target.engine.catalog.memoryById(work.memory_id)?.session;
  // Work is often begun on one branch, and committed to a new one in a later turn.
  if (target.state.get("SELECT 1 FROM sessions WHERE session = ? AND top = ? AND branch = ?", session, top, branch))
    return true;
  // A branch whose name held a secret is recorded under another, by which it cannot be looked up.
  if (!git || !work.branch || work.branch.includes("~") || refTables(git.commonDir)) return false;
  const read = refFiles(git.commonDir);
  const tip = read(`refs/heads/${work.branch}`);
  if (!tip) return true;
  const [integration] = integrationTips(read, target.engine.settings.integration_branch);
  // A branch that has just been made from the earlier one is for other work.
  if (tip === read(`refs/heads/${branch}`) && integration?.branch !== branch) return false;
  const edits = turnsUpTo(target, work.memory_id)
    .map((turn) => editsOf(target, turn))
    .find(({ length }) => length > 0);
  const tree = new WorkTree(top);
  return !!edits?.every(({ path, hash }) => {
    const file = tree.read(path);
    return file.kind === "file" && file.hash === hash;
  });
}

interface Turn {
  entry: MemoryEntry;
  memory: Memory;
}

function gistOf({ judge, shown }: InjectionTarget, { memory }: Turn, size: number): string {
  const verdict = judge.judge(memory);
  const gist = episodeGist(memory, size);
  if (gist && verdict.freshness !== "stale") return withWarning(gist, verdict);
  if (gist) shown.leaveOut([[memory.id, "stale"]]);
  return "";
}

/** A session often ends in a question or a touch-up, so its main edit is told with its last turn. */
function sessionOffer(target: InjectionTarget, entries: MemoryEntry[]): Offer[] {
  const turns = entries.flatMap((entry) => {
    const memory = verifiedMemory(target.engine, entry);
    return memory ? { entry, memory } : [];
  });
  const [last] = turns;
  const gist = last && gistOf(target, last, GIST_CHARS.last);
  if (!last || !gist) return [];
  const edits = ({ memory }: Turn): number => episodeParts(memory.body).files.length;
  const main = turns.reduce((most, turn) => (edits(turn) > edits(most) ? turn : most));
  const before = main !== last && gistOf(target, main, GIST_CHARS.main);
  const text = `Where work left off. ${gist}${before ? ` The main edit before that (${main.entry.id}). ${before}` : ""}`;
  return [{ entry: last.entry, line: entryLine(last.memory, text) }];
}

/** The latest work on this branch and work tree, whichever agent's it is. */
export function leftOffOffers(target: InjectionTarget, project: Project, branch = ""): Offer[] {
  for (const work of leftOffIn(target.state, project.top, branch)) {
    if (work.branch !== branch && !goesOnHere(target, project, branch, work)) continue;
    const turns = turnsUpTo(target, work.memory_id);
    if (turns.length > 0) return sessionOffer(target, turns);
  }
  return [];
}
