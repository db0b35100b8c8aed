// Finds a project's rules that another project has too, and that the owner may want to make personal.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withEngine } from "../../doctor/with-engine.ts";
import { systemCode } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { comparable } from "../../model/text.ts";
import { type UsersRule, usersRules } from "../../recall/rules/users-rules.ts";
import { readRegistry, type StorePaths, storePathsOf, storesFolder } from "../../store/home/index.ts";
import { EVERY_AGENT, folderOfKind, parseMemory, type StoreEngine, USERS_RULES } from "../../store/index.ts";
import { pointerOf } from "../project.ts";
import { type Places, readIn } from "./places.ts";

export interface RepeatedRule {
  id: string;
  also_in: "another project" | "the personal store";
  /** The command that leaves one copy, which holds in every project. */
  command: string;
}

const rulesOf = (engine: StoreEngine): UsersRule[] =>
  usersRules({ engine, state: undefined, scope: EVERY_AGENT }).rules;

/** Rules are the same if they say the same about the same files. */
const keyOf = (memory: Memory, words = instructionOf(memory) ?? ""): string =>
  JSON.stringify([comparable(words), memory.paths]);

/** An accepted rule is the sentence that the user typed, and then the agent's wording. It stands for that sentence too. */
const keysOf = (memory: Memory): string[] => [
  keyOf(memory),
  ...(memory.extra?.typed ? [keyOf(memory, memory.body.split("\n", 1)[0])] : []),
];

const keysIn = (engine: StoreEngine): string[] => rulesOf(engine).flatMap(({ memory }) => keysOf(memory));

export const rulesLike = (engine: StoreEngine, rule: Memory): string[] =>
  rulesOf(engine).flatMap(({ id, memory }) => (keysOf(memory).includes(keyOf(rule)) ? id : []));

/** The stores of the other projects where Kedge is on. Clones share one. */
function otherStores({ home, root }: StorePaths): StorePaths[] {
  const { repositories, folders } = readRegistry(home);
  const pointers = [
    ...repositories.map((commonDir) => pointerOf(commonDir, home)),
    ...Object.entries(folders).flatMap(([top, pointer]) => (existsSync(top) ? pointer : [])),
  ];
  const ids = new Set(pointers.flatMap((pointer) => (pointer?.enabled ? pointer.store : [])));
  return [...ids].map((id) => storePathsOf(home, join(storesFolder(home), id))).filter((other) => other.root !== root);
}

/** Goes by the files alone, which opens no database, but also finds forgotten rules. */
function mayHaveAny({ root }: StorePaths, keys: Set<string>): boolean {
  const entries = readdirSync(join(root, folderOfKind("preference")), { recursive: true, withFileTypes: true });
  return entries.some((entry) => {
    const memory = entry.isFile() && parseMemory(readFileSync(join(entry.parentPath, entry.name)));
    return memory && memory.status === "active" && keys.has(keyOf(memory));
  });
}

/** A suggestion is never worth a failure, whether of a store or of the list of projects. */
async function orNone<Item>(find: () => Item[] | Promise<Item[]>): Promise<Item[]> {
  try {
    return await find();
  } catch (error) {
    if (!systemCode(error)) throw error;
    return [];
  }
}

/** Of all the rules that could be moved, or of the one with this id. It is for the owner alone, and writes nothing. */
export async function repeatedRules(places: Places, only?: string): Promise<RepeatedRule[]> {
  if (places.own === places.personal) return [];
  const isWanted = ({ catalog }: StoreEngine) => !only || catalog.memory(EVERY_AGENT, { ...USERS_RULES, id: only });
  const rules = (
    await orNone(() => readIn(places.own, ({ engine }) => (isWanted(engine) ? rulesOf(engine) : [])))
  ).filter(({ id, memory }) => memory.sync_class === "private" && (only === undefined || id === only));
  if (rules.length === 0) return [];
  const unmet = new Set(rules.map(({ memory }) => keyOf(memory)));
  const personal = (await places.besideOwn(({ engine }) => keysIn(engine))) ?? [];
  for (const key of personal) unmet.delete(key);
  for (const other of await orNone(() => otherStores(places.own.storePaths))) {
    if (unmet.size === 0) break;
    const keys = await orNone(() =>
      mayHaveAny(other, unmet) ? withEngine(other, (engine) => engine.read(() => keysIn(engine)), true) : [],
    );
    for (const key of keys) unmet.delete(key);
  }
  return rules
    .filter(({ memory }) => !unmet.has(keyOf(memory)))
    .map(({ id, memory }) => ({
      id,
      also_in: personal.includes(keyOf(memory)) ? "the personal store" : "another project",
      command: `kedge move ${id} --personal`,
    }));
}
