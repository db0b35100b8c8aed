import { groupBy } from "../model/group-by.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { isCapturedDecision } from "../model/session-record.ts";
import { OWNER } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import { meaningOf, wordingOf } from "../recall/wording/wording.ts";
import { EVERY_AGENT, type MemoryEntry, parseMemory, type StoreEngine, verifiedMemory } from "../store/index.ts";
import { frameOf } from "./contradiction.ts";
import { yieldOften } from "./yield-often.ts";

/** An active memory as it was at the snapshot. Its text is read when it is needed, so that any store fits in memory. */
export type Item = Pick<MemoryEntry, "doc" | "id" | "kind" | "hash" | "path" | "seq" | "session" | "created_ms">;

/** A memory that a proposal may name: it is unchanged since the snapshot, and its file matches the ledger. */
export interface Subject extends Item {
  memory: Memory;
}

interface Likeness {
  /** Equal for memories that say the same, and have the same readers. */
  meaning: string;
  /** Equal for memories that may contradict each other. */
  frame: string;
}

/** The active memories at one row of the ledger, restricted ones left out. Taking it holds no lock. */
export class Snapshot {
  readonly head: number;
  readonly items: Item[] = [];
  readonly #engine: StoreEngine;
  #likenesses: Promise<Map<Item, Likeness>> | undefined;

  /** For use inside a read. */
  constructor(engine: StoreEngine) {
    this.#engine = engine;
    this.head = engine.witness.tip.seq;
    for (const page of engine.catalog.pagesOfMemories(
      { ...EVERY_AGENT, view: "own" },
      { status: "active", isRestricted: false },
    )) {
      for (const { doc, id, kind, hash, path, seq, session, created_ms } of page)
        if (seq <= this.head) this.items.push({ doc, id, kind, hash, path, seq, session, created_ms });
    }
  }

  /** An item's recorded memory. Unlike `subjects`, this does not compare its file with the ledger. */
  read({ hash, path }: Item): Memory | undefined {
    const content = this.#engine.contentOf(hash, path);
    return content && parseMemory(content);
  }

  subjects(items: Item[]): Subject[] {
    return items.flatMap((item) => {
      const entry = this.#engine.catalog.memory(EVERY_AGENT, { doc: item.doc });
      const memory = entry?.hash === item.hash && entry.live ? verifiedMemory(this.#engine, entry) : undefined;
      return memory ? { ...item, memory } : [];
    });
  }

  /** Those of `items` that are alike, in groups. An episode is a record of its own time, and is like nothing. */
  async alike(items: Item[], by: keyof Likeness): Promise<Item[][]> {
    this.#likenesses ??= this.#compare();
    const likenesses = await this.#likenesses;
    return [...groupBy(items, (item) => likenesses.get(item)?.[by]).values()];
  }

  /** A key for who can see a memory. Isolated agents must not lose a memory to one that they cannot see. */
  readersOf({ agent, origin, kind }: Memory): string {
    const isPrivate = this.#engine.settings.isolate_agents && (agent !== OWNER || origin === "agent");
    return `${isPrivate ? `agent ${agent}` : "all"} ${kind === "person" ? kind : ""}`;
  }

  async #compare(): Promise<Map<Item, Likeness>> {
    const likenesses = new Map<Item, Likeness>();
    for await (const item of yieldOften(this.items)) {
      const memory = item.kind === "episode" ? undefined : this.read(item);
      const words = memory ? wordingOf(memory.body) : [];
      // Of two captured decisions that say the same, the later may have gone back on one between them.
      if (!memory || words.length === 0 || isCapturedDecision(memory)) continue;
      const hashOf = (text: string): string => sha256Hex(`${this.readersOf(memory)}\n${text}`);
      likenesses.set(item, { meaning: hashOf(meaningOf(words)), frame: hashOf(frameOf(words)) });
    }
    return likenesses;
  }
}
