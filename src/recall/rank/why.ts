/** Everything that can add to a score, with how it is explained. */
export const SIGNALS = {
  name: "is the id, key or session that was asked for",
  identifier: "has the whole identifier that was asked for",
  words: "matching words",
  title: "matching title",
  neighbours: "matching words just before or after it",
  date: "written around the date named",
  files: "is anchored to a file in hand",
  cited: "has been cited",
  source: "was saved on purpose",
  age: "is an old episode",
  meaning: "close in meaning",
  reranker: "answers the query, as the reranker reads it",
};

/** A score in its parts. The best match by words has 1 from `words`, `title` and `neighbours` together. */
export type Ranking = Partial<Record<keyof typeof SIGNALS, number>>;

export const total = (why: Ranking): number => Object.values(why).reduce((sum, part) => sum + part, 0);
