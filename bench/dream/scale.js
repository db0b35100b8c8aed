import { createCorpus } from "../support/corpus.js";
import { megabytes, ratio, takeTurns } from "../support/measure.js";

/** Of every hundred memories, three say an earlier one again, one contradicts one, and ten are old episodes. */
function memoriesOf(size) {
  const memories = createCorpus(size).memories(size);
  for (let at = 0; at < size; at += 100) {
    for (const offset of [1, 2, 3]) memories[at + 50 + offset].body = `Note: ${memories[at + offset].body}`;
    const subject = memories[at + 4].body;
    memories[at + 4].body = `${subject} The timeout is 5 seconds.`;
    memories[at + 54].body = `${subject} The timeout is 9 seconds.`;
    for (let offset = 90; offset < 100; offset++)
      Object.assign(memories[at + offset], { kind: "episode", session: `s${at}`, created_at: "2024-01-01" });
  }
  return memories;
}

export async function scale(workspace) {
  const [small, large] = [10_000, 100_000].map((size) => {
    const cwd = workspace.project(`dream-${size}`);
    workspace.kedge(["import", workspace.jsonLines("memories.jsonl", memoriesOf(size))], { cwd });
    return { cwd };
  });
  const dream = (place) => JSON.parse(workspace.kedge(["dream", "--json"], place));
  const ms = await takeTurns({ small: () => dream(small), large: () => dream(large) }, 3);
  console.log(`\n${dream(small).proposals.length} proposals at 10,000 and ${dream(large).proposals.length} at 100,000`);
  return [
    ratio("dream at 100,000 against 10,000", ms.large, ms.small, 15),
    megabytes("dream at 100,000", workspace.kedgeMemory(["dream", "--json"], large), 500),
  ];
}
