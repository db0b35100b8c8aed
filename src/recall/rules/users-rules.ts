import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { expectToHash } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { isPersonal } from "../../store/home/index.ts";
import { type MemoryEntry, type MemoryFilter, USERS_RULES, verifiedMemory } from "../../store/index.ts";
import type { RuleText } from "./conflicts.ts";
import { hasLapsed } from "./lapsed.ts";
import type { RuleStore } from "./rule-store.ts";

/** More rules than any client has room for. Each costs a file read. */
const MOST_READ = 500;
const USUAL_FILE_BYTES = 600;
/** A restricted memory is read by its id only. */
const UNRESTRICTED = { ...USERS_RULES, isRestricted: false };
const PUBLISHED = { status: "active", kind: "preference", isPublished: true } as const;

export interface UsersRule extends RuleText {
  entry: MemoryEntry;
  memory: Memory;
}

export interface UsersRules {
  /** The rules that were stated in `session`, and then the others, oldest first. */
  rules: UsersRule[];
  /** The rules that an earlier version captured, and that today's would not. */
  lapsed: MemoryEntry[];
  /** The ids of those that are withheld for an outside edit. */
  withheld: string[];
  /** How many were not read for want of room. */
  unread: number;
}

interface Reader extends RuleStore {
  state: Database | undefined;
}

interface Wanted {
  /** Reading ends once the texts add up to this. */
  chars?: number;
  session?: string;
  /** Only the rules that hold for every file. */
  isUnscoped?: boolean;
  /** The team's rules from the integration branch, and not the store's. */
  isPublished?: boolean;
}

/** For use inside a read. */
export function usersRules(reader: Reader, wanted: Wanted = {}): UsersRules {
  const { chars = Infinity, session, isUnscoped, isPublished } = wanted;
  const { engine, state, scope } = reader;
  const { catalog, storePaths } = engine;
  const filter: MemoryFilter = { ...(isPublished ? PUBLISHED : UNRESTRICTED), ...(isUnscoped && { lacks: "paths" }) };
  const oldest = catalog.memories(scope, { ...filter, order: "oldest", limit: MOST_READ });
  const own = session && oldest.length > 0 ? catalog.memories(scope, { ...filter, session }) : [];
  const entries = [...own, ...oldest.filter((entry) => entry.session !== session || own.length === 0)];
  const found: UsersRules = {
    rules: [],
    lapsed: [],
    withheld: isPublished ? [] : catalog.reviews.withheld(scope, USERS_RULES),
    unread: oldest.length < MOST_READ ? entries.length : catalog.count(scope, filter),
  };
  expectToHash(entries.length * USUAL_FILE_BYTES);
  let room = chars;
  for (const entry of entries) {
    if (room <= 0) break;
    found.unread--;
    const memory = verifiedMemory(engine, entry);
    const text = memory && instructionOf(memory);
    if (!memory) found.withheld.push(entry.id);
    else if (hasLapsed(engine, state, memory)) found.lapsed.push(entry);
    else if (text) {
      found.rules.push({
        id: entry.id,
        text,
        supersedes: memory.supersedes,
        paths: memory.paths,
        entry,
        memory,
        isPersonal: isPersonal(storePaths),
        isPublished,
      });
      if (text.length <= room) room -= text.length;
      else if (text.length < chars / 10) room = 0;
    }
  }
  return found;
}
