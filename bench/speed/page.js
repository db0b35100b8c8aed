import { ratio, takeTurns } from "../support/measure.js";

const ROUNDS = 11;

/** What the page asks for, against the time that it takes Node to start. */
export async function pageReads({ workspace, store, queries }) {
  const reads = {
    list: () => store.browse(),
    search: (round) => store.browse({ query: queries[round].query }),
    filter: () => store.browse({ kind: "fix", freshness: "unanchored" }),
    inbox: () => store.browse({ status: "candidate" }),
    activity: () => store.activity(),
    freshness: () => store.freshness(),
  };
  const { bare, ...ms } = await takeTurns({ bare: () => workspace.node(["-e", "0"]), ...reads }, ROUNDS);
  return Object.keys(reads).map((name) => ratio(`The page's ${name}, against node -e 0`, ms[name], bare));
}
