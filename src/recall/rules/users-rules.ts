import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { expectToHash } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { type MemoryEntry, type Scope, type StoreEngine, USERS_RULES, verifiedMemory } from "../../store/index.ts";
import type { RuleText } from "./conflicts.ts";
import { hasLapsed } from "./lapsed.ts";

/** More rules than any client has room for. Each costs a file read. */
const MOST_READ = 500;
const USUAL_FILE_BYTES = 600;
/** A restricted memory is read by its id only. */
const UNRESTRICTED = { ...USERS_RULES, isRestricted: false };

export interface UsersRule extends RuleText {
  entry: MemoryEntry;
  memory: Memory;
}

interface UsersRules {
  /** The rules that were stated in `session`, and then the others, oldest first. */
  rules: UsersRule[];
  /** The rules that an earlier version captured, and that today's would not. */
  lapsed: MemoryEntry[];
  /** How many are withheld for an outside edit, and how many were not read for want of room. */
  withheld: number;
  unread: number;
}

interface Reader {
  engine: StoreEngine;
  state: Database | undefined;
  scope: Scope;
}

/** The user's rules, until their texts add up to `chars`. For use inside a read. */
export function usersRules({ engine, state, scope }: Reader, chars = Infinity, session?: string): UsersRules {
  const { catalog } = engine;
  const oldest = catalog.memories(scope, { ...UNRESTRICTED, order: "oldest", limit: MOST_READ });
  const own = session && oldest.length > 0 ? catalog.memories(scope, { ...UNRESTRICTED, session }) : [];
  const entries = [...own, ...oldest.filter((entry) => entry.session !== session || own.length === 0)];
  const found: UsersRules = {
    rules: [],
    lapsed: [],
    withheld: catalog.reviews.countWithheld(scope, USERS_RULES),
    unread: oldest.length < MOST_READ ? entries.length : catalog.count(scope, UNRESTRICTED),
  };
  expectToHash(entries.length * USUAL_FILE_BYTES);
  let room = chars;
  for (const entry of entries) {
    if (room <= 0) break;
    found.unread--;
    const memory = verifiedMemory(engine, entry);
    const text = memory && instructionOf(memory);
    if (!memory) found.withheld++;
    else if (hasLapsed(engine, state, memory)) found.lapsed.push(entry);
    else if (text) {
      found.rules.push({ id: entry.id, text, supersedes: memory.supersedes, entry, memory });
      if (text.length <= room) room -= text.length;
      else if (text.length < chars / 10) room = 0;
    }
  }
  return found;
}
