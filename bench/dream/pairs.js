// Scores a dream on labelled pairs. Each line of a set is `LABEL ||| earlier ||| later`.
import { readFileSync } from "node:fs";

export const SETS = ["dev", "held-out"];

export function readPairs(set) {
  const lines = readFileSync(new URL(`${set}.txt`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => line.split(" ||| ")).map(([label, earlier, later]) => ({ label, earlier, later }));
}

/** Puts all pairs into one empty store, dreams, and says of each pair what was proposed and what `remember` found. */
export async function judgePairs(store, pairs) {
  const earlier = await store.rememberAll(
    pairs.map((pair, index) => ({ body: pair.earlier, key: `earlier-${index}`, created_at: "2026-01-01" })),
  );
  const judged = [];
  for (const [index, pair] of pairs.entries()) {
    const { id, related } = await store.remember({ body: pair.later, key: `later-${index}`, created_at: "2026-02-01" });
    const first = earlier[index].id;
    judged.push({ ...pair, ids: [first, id], related: related.find((one) => one.id === first)?.relation });
  }
  const { proposals } = await store.dreams.run();
  const idsOf = (proposal) => Object.keys(proposal.precondition_body_hashes).map((path) => /mem-\w+/.exec(path)[0]);
  const about = ({ ids }) => proposals.find((proposal) => ids.every((id) => idsOf(proposal).includes(id)));
  return { proposals, pairs: judged.map((pair) => ({ ...pair, op: about(pair)?.op })) };
}

/** A proposal that joins two memories of different pairs counts as wrong. */
export function score({ proposals, pairs }, op, label) {
  return {
    proposed: proposals.filter((proposal) => proposal.op === op).length,
    right: pairs.filter((pair) => pair.op === op && pair.label === label).length,
    wanted: pairs.filter((pair) => pair.label === label).length,
  };
}
