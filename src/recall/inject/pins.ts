// The memories that the owner has pinned, as lines of a briefing.
import { instructionOf } from "../../model/rules.ts";
import { pinBytes, pinnedText, pinOf, pinRoom, verifiedMemory } from "../../store/index.ts";
import type { RuleStore } from "../rules/rule-store.ts";
import { reviewCommand } from "./both-stores.ts";
import { ruleLine } from "./context.ts";
import { entryLine, withWarning } from "./fence.ts";
import type { InjectionTarget, Offer } from "./pack.ts";
import type { Omission } from "./shown.ts";

interface Pins {
  offers: Offer[];
  /** For the user: each pin that is left out, and what brings it back. */
  messages: string[];
}

function pinsIn({ judge, shown, canon }: InjectionTarget, { engine, scope, isPersonal }: RuleStore): Pins {
  const pins: Pins = { offers: [], messages: [] };
  const pinned = { ...scope, acrossAgents: true, pinned: true };
  const entries = engine.catalog.memories(pinned, { status: ["active", "superseded", "quarantined"], order: "oldest" });
  let room = pinRoom(engine);
  for (const entry of entries) {
    const { id } = entry;
    const memory = verifiedMemory(engine, entry);
    const leaveOut = (why: string, remedy: string, omission?: Omission): void => {
      pins.messages.push(`Kedge: the pinned ${id} is left out, since ${why}. ${remedy}, or \`kedge unpin ${id}\`.`);
      if (omission) shown.leaveOut([[id, omission]]);
    };
    if (!memory) leaveOut("its file was changed outside Kedge", `See ${reviewCommand(isPersonal)}`, "edited");
    if (!memory || shown.has(entry) || canon().isLoaded(memory.body)) continue;
    const [next, rule, verdict] = [memory.superseded_by, instructionOf(memory), judge.judge(memory)];
    if (memory.status !== "active") {
      if (!entries.some((other) => other.id === next)) leaveOut(`${next} has replaced it`, `Run \`kedge pin ${next}\``);
    } else if (pinOf(engine, memory) !== "pinned") leaveOut("it was rewritten", `Read it and run \`kedge pin ${id}\``);
    else if (memory.published?.unread && !rule)
      pins.messages.push(`Kedge: the pinned ${id} is left out until it has been checked, which is under way.`);
    else if (verdict.freshness === "stale" && !rule) leaveOut("it is stale", `See \`kedge why ${id}\``, "stale");
    else if (pinBytes(memory) > room) leaveOut("the pins no longer fit", "Shorten it");
    else {
      room -= pinBytes(memory);
      const line = rule
        ? ruleLine({ id, text: rule, paths: memory.paths, isPersonal, isPublished: !!entry.published })
        : entryLine(memory, withWarning(pinnedText(memory), verdict));
      pins.offers.push({ entry, line, isRule: !!rule, isPersonal });
    }
  }
  return pins;
}

/** Each is given whole. A pin does not change what it is: only a rule goes outside the fence. */
export function pinsOf(target: InjectionTarget): Pins {
  const both = [pinsIn(target, target), target.personal((store) => pinsIn(target, { ...store, isPersonal: true }))];
  return {
    offers: both.flatMap((pins) => pins?.offers ?? []),
    messages: target.hasUser ? both.flatMap((pins) => pins?.messages ?? []) : [],
  };
}
