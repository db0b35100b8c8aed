import type { MemoryView } from "../../../../api/memories/memory-view.ts";
import { waitingGuard } from "../../../../model/guards.ts";
import type { Guard } from "../../../../model/schemas/rule.ts";
import { useMessages } from "../../messages/language.ts";
import { Facts } from "../../parts/layout.tsx";
import { GuardRehearsal } from "./rehearsal.tsx";

const patterns = (list: string[] = []) =>
  list.map((pattern) => (
    <p key={pattern}>
      <code>{pattern}</code>
    </p>
  ));

function GuardText({ guard: { commands, paths, block } }: { guard: Guard }) {
  const t = useMessages();
  return (
    <>
      {commands.length > 0 && <p class="muted">{t.rule.stopsCommands(block === true)}</p>}
      {patterns(commands)}
      {paths.length > 0 && <p class="muted">{t.rule.stopsWrites(block === true)}</p>}
      {patterns(paths)}
    </>
  );
}

/** Where a rule holds and what it stops. Accepting a candidate approves these too. */
export function RuleParts({ memory }: { memory: MemoryView }) {
  const t = useMessages();
  const { id, hash, body, rule, paths, guard, guard_counts, extra } = memory;
  const proposed = extra?.proposed_guard;
  // Only what the user typed is an instruction, and the rest of the text may be an agent's.
  const instruction = rule && !rule.includes(body.trim()) && rule;
  if (!paths && !guard && !proposed && !instruction) return null;
  return (
    <Facts
      rows={[
        [t.rule.instruction, instruction],
        [t.rule.paths, paths && patterns(paths)],
        [t.rule.guard, guard && <GuardText key="guard" guard={guard} />],
        [t.rule.record, guard_counts && t.rule.counts(guard_counts.stopped, guard_counts.let_through)],
        [t.rule.proposed, proposed && <GuardText key="proposed" guard={proposed} />],
        [t.rule.rehearsal, waitingGuard(memory) && <GuardRehearsal key={hash} id={id} />],
      ]}
    />
  );
}
