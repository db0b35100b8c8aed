// Plans a purge: finds the copies, episodes and transcripts that go with a memory, and adds the ledger rows.
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { isSessionRecord } from "../../model/session-record.ts";
import type { StoreEngine } from "../engine.ts";
import { parseMemory, purgeMarker, textHash } from "../memories/memory-file.ts";
import type { MemoryPlan } from "../memories/memory-plan.ts";
import { findMemory } from "../memories/read-verified.ts";
import { tryUnseal } from "../memories/restricted.ts";
import { Scrubber } from "../memories/scrub.ts";
import { salvageBody } from "../transcripts/body.ts";
import { planExpiry } from "../transcripts/close.ts";
import type { TranscriptEntry } from "../transcripts/transcript-rows.ts";
import { decodeTurns } from "../transcripts/turns.ts";
import { secretLikeWords } from "./distinctive.ts";
import { Passages } from "./passages.ts";
import { blocklistEntries, momentOf } from "./purge-blocklist.ts";
import { idsPurgedByTeam } from "./purged-ids.ts";
import { type Reach, type Remains, remainsOf } from "./remains.ts";
import { planTeamPurge } from "./team-purge.ts";

/** A transcript's turns and its raw bytes, or the bytes alone if it cannot be decoded. */
function textsOf(engine: StoreEngine, entry: TranscriptEntry): string[] {
  const { frames, bytes } = salvageBody(engine.storePaths.root, entry);
  try {
    return [...decodeTurns(engine, entry, frames).map(({ content }) => content), bytes.toString()];
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return [bytes.toString()];
  }
}

/** A transcript that holds purged text expires whole: the ledger has its hash, so no part of it can be changed. */
function planTranscriptsOut({ engine, plan, actor }: MemoryPlan, { entry, passages }: Remains): string[] {
  const holders = engine.catalog.transcripts
    .kept()
    .filter((transcript) => textsOf(engine, transcript).some((text) => passages.foundIn(text).length > 0));
  for (const holder of holders) planExpiry(engine, plan, holder, { actor, reason: `purge of ${entry.id}` });
  return holders.map(({ id }) => id);
}

interface PlannedPurge {
  /** The row that records the purge. */
  seq: number;
  /** The memory, then the candidates and episodes that go with it. */
  purged: Remains[];
  candidates: string[];
  episodes: string[];
  /** Other memories that hold some of the text, now or in an earlier revision. They are left alone. */
  keptBy: string[];
  /** Kedge's own transcripts that hold the text, and expire with it. */
  recordings: string[];
  redacted: string[];
}

const wordsOf = ({ title, body }: Memory): string => `${title}\n${body}`;

/** Matches the memory's texts, however common their words, and each word of them that looks like a secret. */
const mentionsOf = ({ texts }: Remains): Passages =>
  new Passages(texts, { everyMatch: true, secrets: texts.flatMap(secretLikeWords) });

/** Whether `other` is a copy of the memory, a proposal to reword it, or what the distiller made of it. */
function derivesFrom({ entry, passages, texts }: Remains, other: Memory, mentionsIt: boolean): boolean {
  if (other.extra?.conflict_of === entry.id || other.extra?.proposal?.id === entry.id) return true;
  // Purging a teammate's candidate would need its author.
  if (other.origin === "team") return false;
  return (
    (mentionsIt && other.supersedes?.includes(entry.id)) ||
    other.key?.includes(entry.id) ||
    texts.includes(other.body) ||
    passages.wholeIn(wordsOf(other))
  );
}

/** Whether an episode repeats the memory. In another session, one shared sentence is too likely to be chance. */
function repeats({ passages, revisions }: Remains, episode: Memory): boolean {
  const isItsSession = revisions.some(
    (one) => one.kind !== "episode" && one.session && one.session === episode.session,
  );
  return isItsSession || passages.wholeIn(wordsOf(episode));
}

/** A merge leaves two memories that say the same, in words that may differ. */
const wasMergedFrom = ({ extra }: Memory, id: string): boolean =>
  extra?.merged_from?.some((source) => source.id === id) === true;

/** Reads every revision once, for the other memories that have something of this one. */
function findRelated({ engine }: MemoryPlan, target: Remains) {
  const derived = new Set<string>();
  const everServed = new Set<string>();
  const repeating = new Set<string>();
  const everChosen = new Set<string>();
  const quoted = new Map<string, string[]>();
  const mentions = mentionsOf(target);
  engine.revisions.each((content) => {
    const stored = parseMemory(content);
    const other = stored && tryUnseal(engine, stored);
    if (!other || other.id === target.entry.id) return;
    const found = target.passages.foundIn(wordsOf(other));
    const mentionsIt = found.length > 0 || mentions.foundIn(wordsOf(other)).length > 0;
    if (
      mentionsIt ||
      wasMergedFrom(other, target.entry.id) ||
      target.revisions.some((one) => wasMergedFrom(one, other.id))
    )
      quoted.set(other.id, [...(quoted.get(other.id) ?? []), ...found]);
    if (other.status !== "candidate") everServed.add(other.id);
    else if (derivesFrom(target, other, mentionsIt)) derived.add(other.id);
    if (!isSessionRecord(other)) everChosen.add(other.id);
    else if (other.extra?.turns?.includes(target.entry.id) || (found.length > 0 && repeats(target, other)))
      repeating.add(other.id);
  });
  const candidates = [...derived].filter((id) => !everServed.has(id));
  const episodes = [...repeating].filter((id) => !everChosen.has(id) && !candidates.includes(id));
  for (const id of [...candidates, ...episodes]) quoted.delete(id);
  return { candidates, episodes, keptBy: [...quoted.keys()], shared: new Set([...quoted.values()].flat()) };
}

function addRow({ engine, plan, actor }: MemoryPlan, remains: Remains, reason: string, sentences: string[]): number {
  const { entry, revisions, sources, reach } = remains;
  plan.erasing.add(entry.id);
  if (entry.purged) return entry.purged;
  const turns = revisions.filter(({ kind, origin }) => kind === "episode" && origin === "captured");
  const bars = blocklistEntries(engine, {
    // The catalog may know the hash of a text that can no longer be read.
    text: [...revisions.map(({ body }) => textHash(body)), ...(entry.text_hash ? [entry.text_hash] : [])],
    source: [...sources, ...turns.map(({ agent, created_at }) => momentOf(agent, created_at))],
    sentence: sentences,
  });
  const purge_marker_size = purgeMarker(entry.hash, plan.nextSeq).length;
  return plan.purge(actor, entry.path, reason, { id: entry.id, purge_marker_size, bars, reach });
}

/** Plans the rows of a purge. Committing them erases the text. Purging again adds no row, and erases once more. */
export function planPurge(memories: MemoryPlan, id: string, givenReason: string, reach?: Reach): PlannedPurge {
  const { engine, scope, caller } = memories;
  ownerOnly(caller, "purge a memory");
  const entry = findMemory(engine, scope, id);
  // A restore repeats the purges that this store has seen, and names no reach.
  if (reach === undefined && idsPurgedByTeam(engine.storePaths).includes(id)) {
    const seq = planTeamPurge(memories, entry, givenReason);
    return { seq, purged: [], candidates: [], episodes: [], keptBy: [], recordings: [], redacted: [] };
  }
  const target = remainsOf(engine, entry, reach);
  const scrub = new Scrubber(engine);
  const reason = scrub.line(givenReason);
  if (
    [target.passages, new Passages(target.texts, { everyMatch: true })].some((one) => one.foundIn(reason).length > 0)
  ) {
    const message = "The reason quotes the text that is to be erased, and would go on the ledger for good.";
    throw new KedgeError("INVALID_INPUT", message, "Say why it goes, not what it said.");
  }
  const { candidates, episodes, keptBy, shared } = findRelated(memories, target);
  const entries = [...candidates, ...episodes].flatMap((other) => engine.catalog.memoryById(other) ?? []);
  const others = entries.map((entry) => remainsOf(engine, entry));
  // The rest of an episode is not what the owner asked to be rid of, and may be said again.
  const blockedSentences = ({ entry, passages }: Remains): string[] =>
    episodes.includes(entry.id) ? [] : passages.sentences.filter((sentence) => !shared.has(sentence));
  const seq = addRow(memories, target, reason, blockedSentences(target));
  for (const remains of others) addRow(memories, remains, reason, blockedSentences(remains));
  const recordings = planTranscriptsOut(memories, target);
  return { seq, purged: [target, ...others], candidates, episodes, keptBy, recordings, redacted: scrub.kinds };
}
