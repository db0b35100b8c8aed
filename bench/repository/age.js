// What a refresh with nothing new costs in an old store, against an empty one.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "../support/corpus.js";
import { ratio, takeTurns } from "../support/measure.js";
import { createRepository, pathOf, turn } from "./data.js";

const FILES = 2000;
const ROUNDS = 9;
/** One memory in this many names a file. */
const ANCHORED_EVERY = 10;

/** Each session has one turn, which edits a file and names its function. */
function addSessions(workspace, cwd, count) {
  const folder = join(workspace.root, ".claude", "projects", cwd.replace(/\W/g, "-"));
  mkdirSync(folder, { recursive: true });
  for (let at = 0; at < count; at++) {
    const [session, n] = [`session-${count}-${at}`, (at * 7) % (FILES - 2)];
    const [asked, answer] = [`Why is order ${at} a cent off?`, `\`priceOrder${n}\` rounded twice. It now rounds once.`];
    appendFileSync(join(folder, `${session}.jsonl`), turn({ session, cwd, asked, edited: pathOf(n), answer }));
  }
  workspace.kedge(["import", "--from", "claude"], { cwd });
}

function addMemories(workspace, cwd, count) {
  const memories = createCorpus(1)
    .memories(count)
    .map((memory, at) => (at % ANCHORED_EVERY ? memory : { ...memory, anchors: [pathOf(at % (FILES - 3))] }));
  workspace.kedge(["import", workspace.jsonLines("memories.jsonl", memories)], { cwd });
}

export async function storeAge(workspace, { sessions, memories }) {
  const stores = [
    { name: "nothing", count: 0, fill: () => {} },
    ...sessions.map((count) => ({ name: `${count.toLocaleString("en")} sessions`, count, fill: addSessions })),
    ...memories.map((count) => ({ name: `${count.toLocaleString("en")} memories`, count, fill: addMemories })),
  ];
  const cases = {};
  for (const { name, count, fill } of stores) {
    const cwd = createRepository(workspace, name.replace(/\W/g, "-"), FILES);
    const refresh = () => workspace.kedge(["refresh", "--json"], { cwd });
    refresh();
    fill(workspace, cwd, count);
    workspace.git(cwd, "rm", "-q", ...Array.from({ length: FILES / 5 - 1 }, (_, n) => pathOf(5 * n)));
    workspace.git(cwd, "commit", "-qm", "Close a fifth of the shops");
    const { rows } = JSON.parse(refresh());
    if (rows < count) throw new Error(`The store of ${name} has only ${rows} rows.`);
    cases[name] = refresh;
  }
  const ms = await takeTurns(cases, ROUNDS);
  return stores
    .slice(1)
    .map(({ name }) => ratio(`Refresh with nothing new, ${name}, against an empty store`, ms[name], ms.nothing, 1.5));
}
