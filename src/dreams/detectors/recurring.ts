import { groupBy } from "../../model/group-by.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { oneLine, plural } from "../../model/text.ts";
import { ERROR_TAG } from "../../recall/index/error-signature.ts";
import { whyLapsed } from "../../recall/rules/lapsed.ts";
import { type Recurrence, recurrences } from "../../recall/usage/recurrences.ts";
import { combinable } from "../combine.ts";
import { type Detector, type DreamContext, quote, staleHere } from "../detector.ts";
import type { Item } from "../snapshot.ts";
import { yieldOften } from "../yield-often.ts";

/** What makes two captured fixes the same: their error and their remedy, whichever command failed. */
function fixKeyOf({ tags, body, origin }: Memory): string | undefined {
  const error = tags.find((tag) => tag.startsWith(ERROR_TAG));
  return origin === "captured" && error ? `${error} ${body.split("\n").at(-1)}` : undefined;
}

async function groupsOf({ snapshot }: DreamContext, items: Item[]): Promise<Item[][]> {
  const fixKeys = new Map<Item, string>();
  for await (const item of yieldOften(items)) {
    const memory = item.kind === "fix" ? snapshot.read(item) : undefined;
    const fixKey = memory && fixKeyOf(memory);
    if (fixKey) fixKeys.set(item, `${snapshot.readersOf(memory)} ${fixKey}`);
  }
  const others = items.filter((item) => !fixKeys.has(item));
  return [...groupBy(items, (item) => fixKeys.get(item)).values(), ...(await snapshot.alike(others, "meaning"))];
}

/** A forked session copies its parent's turns with their times, and has said nothing again. */
function sessionsOf(items: Item[], again: Map<string, Recurrence[]>): string[] {
  const repeats = items.flatMap(({ id, created_ms }) =>
    (again.get(id) ?? []).filter(({ at_ms }) => at_ms !== created_ms),
  );
  return [...new Set([...items, ...repeats].flatMap(({ session }) => session ?? []))];
}

/** A fix or a rule that several sessions had to find or be told. */
export const recurring: Detector = {
  name: "recurring",
  async *find(context) {
    const { engine, snapshot, unclaimed, withState } = context;
    const again = withState(recurrences);
    const staleDocs = await staleHere(context);
    const items = unclaimed.filter(({ kind, doc }) => (kind === "fix" || kind === "preference") && !staleDocs.has(doc));
    for await (const group of yieldOften(await groupsOf(context, items))) {
      if (sessionsOf(group, again).length < 2) continue;
      const standing = snapshot.subjects(group).filter(({ memory }) => !whyLapsed(engine, withState, memory));
      const subjects = combinable(standing);
      const sessions = sessionsOf(subjects, again);
      const memory = subjects[0]?.memory;
      // A memory with `recurred_in` came from such a proposal, so the owner has applied it already.
      if (!memory || sessions.length < 2 || subjects.some((subject) => subject.memory.extra?.recurred_in)) continue;
      const rationale = `${quote(memory)} came up in ${plural(sessions.length, "session")}. To paste into AGENTS.md:\n\n- ${oneLine(memory.body)}`;
      yield { op: "new", subjects, sessions, rationale };
    }
  },
};
