import { groupBy } from "../../model/group-by.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { oneLine, plural } from "../../model/text.ts";
import { ERROR_TAG } from "../../recall/index/error-signature.ts";
import { type Recurrence, recurrences } from "../../recall/usage/recurrences.ts";
import { combinable } from "../combine.ts";
import { type Detector, type Dreaming, quote, staleHere } from "../detector.ts";
import type { Item } from "../snapshot.ts";
import { yieldOften } from "../yield-often.ts";

/** A captured fix is its error and its remedy, whichever command failed. */
function cureOf({ tags, body, origin }: Memory): string | undefined {
  const error = tags.find((tag) => tag.startsWith(ERROR_TAG));
  return origin === "captured" && error ? `${error} ${body.split("\n").at(-1)}` : undefined;
}

async function groupsOf({ snapshot }: Dreaming, items: Item[]): Promise<Item[][]> {
  const cures = new Map<Item, string>();
  for await (const item of yieldOften(items)) {
    const memory = item.kind === "fix" ? snapshot.read(item) : undefined;
    const cure = memory && cureOf(memory);
    if (cure) cures.set(item, `${snapshot.readersOf(memory)} ${cure}`);
  }
  const others = items.filter((item) => !cures.has(item));
  return [...groupBy(items, (item) => cures.get(item)).values(), ...(await snapshot.alike(others, "meaning"))];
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
  async *find(dreaming) {
    const { snapshot, unclaimed, withState } = dreaming;
    const again = withState(recurrences);
    const outgrown = await staleHere(dreaming);
    const items = unclaimed.filter(({ kind, doc }) => (kind === "fix" || kind === "preference") && !outgrown.has(doc));
    for await (const group of yieldOften(await groupsOf(dreaming, items))) {
      if (sessionsOf(group, again).length < 2) continue;
      const subjects = combinable(snapshot.subjects(group));
      const sessions = sessionsOf(subjects, again);
      const memory = subjects[0]?.memory;
      // The owner has seen this suggestion, and taken it.
      if (!memory || sessions.length < 2 || subjects.some((subject) => subject.memory.extra?.recurred_in)) continue;
      const rationale = `${quote(memory)} came up in ${plural(sessions.length, "session")}. To paste into AGENTS.md:\n\n- ${oneLine(memory.body)}`;
      yield { op: "new", subjects, sessions, rationale };
    }
  },
};
