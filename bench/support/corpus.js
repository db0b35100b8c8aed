// Machine-made memories whose words follow Zipf's law, so that some terms are in nearly every memory and most are rare.

const COMMON =
  `the a to is in of and for when we with it on not by use test file error build user request run cache config
server client database query token session deploy index module function value type return retry timeout queue event
handler route schema migration branch commit release package version script log metric worker job lock page form`.split(
    /\s+/,
  );
const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu zan ter mon pli cor den".split(" ");
const KINDS = ["fact", "fact", "fact", "fact", "decision", "decision", "fix", "preference"];
const VOCABULARY = 50_000;

/** A small seeded generator, so that every run measures the same data. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function wordAt(rank) {
  if (rank < COMMON.length) return COMMON[rank];
  let word = "";
  for (let rest = rank; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    word += SYLLABLES[rest % SYLLABLES.length];
  return word;
}

export function createCorpus(seed) {
  const random = seededRandom(seed);
  const word = () => wordAt(Math.floor(VOCABULARY ** random()) - 1);
  const identifier = () => word() + word().replace(/^./, (letter) => letter.toUpperCase());
  const words = (count) => Array.from({ length: count }, () => (random() < 0.04 ? identifier() : word())).join(" ");
  const sentence = () => `${words(8 + Math.floor(random() * 10))}.`;
  const memory = (index) => ({
    key: `note-${seed}-${index}`,
    kind: KINDS[index % KINDS.length],
    body: Array.from({ length: 2 + Math.floor(random() * 3) }, sentence).join(" "),
    created_at: new Date(Date.UTC(2026, 0, 1) + index * 60_000).toISOString(),
  });
  return { words, memory, memories: (count) => Array.from({ length: count }, (_, index) => memory(index)) };
}
