// The receiving half of a sync: reads the hub's log page by page, verifies it, and applies its entries to the store.
import { isDenial, KedgeError } from "../model/errors.ts";
import { contentSchema, type Entry } from "../model/hub/messages.ts";
import { instructionOf } from "../model/rules.ts";
import { validate } from "../model/schemas/validate.ts";
import { queueNotice } from "../recall/rules/notices.ts";
import { type Current, EVERY_AGENT, MemoryPlan, Scrubber, type StoreEngine, storedMemory } from "../store/index.ts";
import { type CheckedPage, type CheckedRow, checkPage, rewritten, treeOf } from "./check-page.ts";
import { type Merged, planIncoming } from "./merge.ts";
import { type MemberInfo, type SyncSession, TEAM } from "./session.ts";
import type { Incoming, Link, SyncState } from "./sync-state.ts";

/** Whether the fault is in the memory itself, so that trying again would not help. */
const isUnfit = (error: unknown): error is KedgeError =>
  error instanceof KedgeError && ["INVALID_INPUT", "TOO_LARGE", "CONTENT_DENIED"].includes(error.code);

/**
 * The owner's rules for this store apply to what the team sends. What is left out is never read again, so a fault of
 * this machine's, such as a pattern that is too slow, ends the sync instead.
 */
function incomingOf({ engine, tally }: SyncSession, { entry, content, owner }: CheckedRow): Incoming[] {
  if (entry.op !== "put") return [{ entry }];
  const leaveOut = (reason: string): [] => {
    tally.notes.push(`${entry.id} was left out. ${reason}`);
    return [];
  };
  try {
    const { author, memory } = validate(contentSchema, JSON.parse(content as string));
    if (memory.id !== entry.id) return leaveOut("It names another memory.");
    return [{ entry, owner, content: { author, memory: new Scrubber(engine).shared(memory) } }];
  } catch (error) {
    if (error instanceof SyntaxError) return leaveOut("It cannot be read.");
    if (isUnfit(error)) return leaveOut(error.message);
    throw error;
  }
}

const proves = ({ op, rev, seq }: Entry, link: Link): boolean =>
  op === "put" ? link.state === "live" && rev === link.rev : op === link.state && seq === link.unproven;

/**
 * Updates the links that these entries confirm: a change whose answer was lost, or one seen before the log was read
 * afresh.
 */
function linksAfterAnswers(syncState: SyncState, rows: CheckedRow[]): Map<string, Link> {
  const answered = new Map<string, Link>();
  for (const { entry } of rows) {
    const link = syncState.link(entry.id);
    const proven = { version: entry.seq, unproven: undefined };
    if (link?.offer?.rev === entry.rev)
      answered.set(entry.id, { ...link, ...link.offer, ...proven, state: "live", offer: undefined });
    else if (link?.unproven !== undefined && proves(entry, link)) answered.set(entry.id, { ...link, ...proven });
  }
  return answered;
}

/** Checks that the log has each change that the hub acknowledged, and each later entry that it has announced. */
function checkPromises(syncState: SyncState, rows: CheckedRow[], isEnd: boolean): void {
  const awaited = new Set(isEnd ? syncState.ids("awaited") : []);
  for (const { entry, current } of rows) {
    const promise = syncState.promisedAt(entry.seq);
    if (promise && (promise.id !== entry.id || promise.rev !== entry.rev)) {
      throw rewritten(`entry ${entry.seq} is not the change that it acknowledged`);
    }
    if (current) awaited.delete(entry.id);
    else awaited.add(entry.id);
  }
  const [withheld] = isEnd ? awaited : [];
  if (withheld) throw rewritten(`it withholds the latest entry about ${withheld}`);
}

interface Applied {
  merged: Map<string, Merged>;
  deferred: Incoming[];
  /** The store's last row once the entries are applied. */
  cursor: number;
}

const isRule = (one: Current | undefined): boolean =>
  !!one && !one.forgotten && one.memory.status === "active" && !!instructionOf(one.memory);

/** Tells the user which of these rules the team's changes have ended. For use inside a read. */
function noteEndedRules(engine: StoreEngine, ids: string[]): void {
  for (const id of ids) {
    const entry = engine.catalog.memory(EVERY_AGENT, { id, status: "active", kind: "preference" });
    const memory = entry && storedMemory(engine, entry);
    if (!entry || (memory && !instructionOf(memory)))
      engine.state.use((state) => queueNotice(state, entry ? "reworded" : "retired", id));
  }
}

async function apply(
  session: SyncSession,
  received: Incoming[],
  linkOf: (id: string) => Link | undefined,
): Promise<Applied> {
  const { engine, syncState, tally } = session;
  const { rewound_at } = syncState.marks;
  const rules: string[] = [];
  const done = await engine.write((plan) => {
    syncState.noteChanges(engine);
    const team = new MemoryPlan(engine, plan, TEAM);
    const applied: Omit<Applied, "cursor"> = { merged: new Map(), deferred: [] };
    for (const incoming of received) {
      const { id, seq, by } = incoming.entry;
      const before = plan.nextSeq;
      try {
        const memories = team.as(TEAM, { hub_seq: seq, hub_member: by });
        const wasRule = isRule(memories.find(id));
        const merged = plan.attempt(() =>
          planIncoming(memories, incoming, linkOf(id), { rewoundAt: rewound_at, isHeldBack: syncState.isHeldBack(id) }),
        );
        applied.merged.set(id, merged);
        if (wasRule && plan.nextSeq > before) rules.push(id);
        if (plan.nextSeq > before) tally.pulled++;
        if (merged.note) tally.notes.push(merged.note);
        if (merged.copy) tally.conflicts.push(merged.copy);
      } catch (error) {
        if (!(error instanceof KedgeError)) throw error;
        const isFinal = isDenial(error) && error.code !== "ACL_DENIED";
        if (!isFinal) applied.deferred.push(incoming);
        tally.notes.push(
          `${id} ${isFinal ? "was left out." : "waits."} ${error.message} ${isFinal ? "" : error.remedy}`.trim(),
        );
      }
    }
    return { ...applied, cursor: plan.nextSeq - 1 };
  });
  if (rules.length > 0) await engine.read(() => noteEndedRules(engine, rules));
  return done;
}

function record(syncState: SyncState, { merged, deferred, cursor }: Applied): void {
  for (const [id, { link, isDue, copy }] of merged) {
    syncState.setLink(id, link);
    syncState.drop("deferred", id);
    if (isDue) syncState.add("due", id);
    if (copy) syncState.add("due", copy);
  }
  for (const incoming of deferred) syncState.defer(incoming);
  // The rows just written are the hub's own news, and need not be looked at for sending.
  syncState.mark({ cursor });
}

/** Whether an entry that was applied has paths or a guard which this store lacks, as an older release dropped them. */
const hasUnreadRuleParts = ({ entry, content }: CheckedRow, link: Link | undefined): boolean =>
  link?.rev === entry.rev && !link.prints?.paths && !link.prints?.guard && content?.includes('"paths":') === true;

async function applyPage(session: SyncSession, { rows, position, peaks }: CheckedPage): Promise<void> {
  const { syncState } = session;
  const answered = linksAfterAnswers(syncState, rows);
  const linkOf = (id: string): Link | undefined => answered.get(id) ?? syncState.link(id);
  const latest = new Map(rows.filter(({ current }) => current).map((row) => [row.entry.id, row]));
  const news = [...latest.values()].filter((row) => {
    const link = linkOf(row.entry.id);
    return row.entry.seq > (link?.version ?? 0) || hasUnreadRuleParts(row, link);
  });
  const received = news.flatMap((row) => incomingOf(session, row));
  const applied = received.length > 0 ? await apply(session, received, linkOf) : undefined;
  syncState.transaction(() => {
    for (const [id, link] of answered) syncState.setLink(id, link);
    for (const { entry, current } of rows) {
      if (current) syncState.drop("awaited", entry.id);
      else syncState.add("awaited", entry.id);
    }
    for (const id of latest.keys()) syncState.drop("deferred", id);
    if (applied) record(syncState, applied);
    syncState.advance({ position, peaks, last_at: rows.at(-1)?.entry.at });
  });
}

/** Tries again what the store could not take before. */
export async function applyDeferred(session: SyncSession): Promise<void> {
  const { syncState } = session;
  const received = syncState.deferred();
  if (received.length === 0) return;
  const applied = await apply(session, received, (id) => syncState.link(id));
  syncState.transaction(() => {
    for (const { entry } of received) syncState.drop("deferred", entry.id);
    record(syncState, applied);
  });
}

/** Reads the hub's log to its end, or until the deadline. Each page is checked before any of it is applied. */
export async function pull(session: SyncSession): Promise<MemberInfo & { isAtEnd: boolean }> {
  const { syncState, hub } = session;
  if (!syncState.marks.has_rule_parts)
    syncState.mark({ position: 0, peaks: [], floor: treeOf(syncState.marks), has_rule_parts: true });
  for (;;) {
    const { marks } = syncState;
    const page = await hub.call("log", { after: marks.position });
    const publicKey = session.publicKey ?? page.public_key;
    const knownSize = Math.max(treeOf(marks).tree_size, syncState.lastPromised);
    const checked = checkPage(page, marks, { publicKey, knownSize });
    session.publicKey = publicKey;
    session.dropsRuleParts = !page.keeps_rule_parts;
    const isAtEnd = checked.position === page.log_size;
    checkPromises(syncState, checked.rows, isAtEnd);
    if (checked.rows.length > 0) await applyPage(session, checked);
    const { member, role, requires_review, jobs } = page;
    if (isAtEnd || Date.now() >= session.deadline) return { member, role, requires_review, jobs, isAtEnd };
  }
}
