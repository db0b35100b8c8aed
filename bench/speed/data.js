// Stores of any size, with real words: labelled memories, among filler made from the same text.
import { seededRandom } from "../support/corpus.js";

const KINDS = ["fact", "fact", "fact", "fact", "decision", "decision", "fix", "preference"];
const MOST_LABELLED = 4000;
const MOST_QUERIES = 400;

/** Each word follows the one before it as it does somewhere in the source, so common words stay common. */
export function createWriter(groups, seed) {
  const words = groups.flatMap(({ memories }) => memories.flatMap(({ body }) => body.split(/\s+/, 120)));
  const places = new Map();
  for (const [place, word] of words.entries()) places.get(word)?.push(place) ?? places.set(word, [place]);
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  return (count = 20 + Math.floor(random() * 40)) => {
    let word = pick(words);
    return Array.from({ length: count }, () => {
      word = words[(pick(places.get(word)) + 1) % words.length];
      return word.slice(0, 60);
    }).join(" ");
  };
}

/** Up to half of a store is labelled. The groups take turns, and each query comes with the memories that answer it. */
export function labelledPart(groups, size) {
  const most = Math.min(size / 2, MOST_LABELLED);
  const keyOf = (group, key) => `${group.name}/${key}`;
  const keys = new Set();
  const queries = [];
  for (let turn = 0; turn < MOST_QUERIES; turn++) {
    const group = groups[turn % groups.length];
    const labelled = group.queries[Math.floor(turn / groups.length)];
    if (!labelled || keys.size + labelled.relevant.length > most) continue;
    const relevant = labelled.relevant.map((key) => keyOf(group, key));
    queries.push({ query: labelled.query, relevant });
    for (const key of relevant) keys.add(key);
  }
  const all = groups.flatMap((group) =>
    group.memories.map((memory) => ({
      ...memory,
      key: keyOf(group, memory.key),
      ...(memory.session && { session: keyOf(group, memory.session) }),
    })),
  );
  const random = seededRandom(size);
  const share = (most - keys.size) / all.length;
  return { queries, memories: all.filter(({ key }) => keys.has(key) || random() < share) };
}

export const fillerOf = (write, count) =>
  Array.from({ length: count }, (_, index) => ({
    key: `filler-${index}`,
    kind: KINDS[index % KINDS.length],
    body: write(),
    created_at: new Date(Date.UTC(2024, 0, 1) + index * 30_000).toISOString(),
  }));
