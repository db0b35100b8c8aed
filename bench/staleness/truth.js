export const samePlace = (a, b) => a.file === b.file && a.owner === b.owner;

/** Every class may have one, so it is known only by its class. */
export const isSpecialMethod = ({ owner, name }) => Boolean(owner) && /^(constructor|__\w+__)$/.test(name);

const bare = (param) => param.replace(/^[.*]+/, "");
const ofParams = (test) => (fact, now) => (now.params ? test(fact, now.params) : undefined);

/** Whether a fact holds of a definition; undefined where reading the definition does not settle it. */
const HOLDS = {
  signature: ofParams((fact, params) => String(params) === String(fact.params)),
  count: ofParams((fact, params) => params.length === fact.count),
  parameter: ofParams((fact, params) => params.map(bare).includes(fact.param)),
  value: (fact, now) => (now.type === "constant" ? now.value === fact.value : undefined),
  location: () => true,
  call({ callee }, now) {
    if (now.type !== "function") return undefined;
    if (now.calls.includes(callee)) return true;
    // A function that is passed along or bound may still be called.
    return now.mentions.includes(callee) ? undefined : false;
  },
};

function resembles(before, now) {
  const mentions = before.mentions ?? [];
  const kept = mentions.filter((name) => now.mentions?.includes(name));
  return before.type === now.type && before.owner === now.owner && kept.length * 2 >= mentions.length;
}

function describe({ kind, callee }, now) {
  if (kind === "value") return `is ${now.text}`;
  if (kind === "location") return "is defined";
  if (kind === "call") return `${now.calls.includes(callee) ? "calls" : "does not call"} ${callee}`;
  return `takes (${now.params.join(", ")})`;
}

const AMBIGUOUS = { truth: "ambiguous" };

function judgeAgainst(fact, candidates) {
  const answers = new Set(candidates.map((now) => HOLDS[fact.kind](fact, now)));
  if (answers.size > 1 || answers.has(undefined)) return AMBIGUOUS;
  const [now] = candidates;
  return { truth: String(answers.has(true)), why: `in ${now.file}, it ${describe(fact, now)}` };
}

/** Whether a fact about the `first` release is "true", "false" or "ambiguous" at the `second`, and why. */
export function judge(fact, first, second) {
  const { subject } = fact;
  const [before, after] = [first, second].map((release) =>
    release.named(subject.name).filter(({ owner }) => !isSpecialMethod(subject) || owner === subject.owner),
  );
  const inPlace = after.filter((now) => samePlace(now, subject));
  if (inPlace.length > 0) return judgeAgainst(fact, inPlace);

  const arrived = after.filter((now) => !before.some((old) => samePlace(old, now)));
  const left = before.filter((old) => !after.some((now) => samePlace(old, now)));
  if (arrived.length === 0) return { truth: "false", why: "it is gone" };
  const verdict = judgeAgainst(fact, arrived);
  if (verdict.truth !== "true") return verdict;
  // It holds of a new namesake, which may be the subject, a stranger, or a method now in another class.
  const moved = arrived.length === 1 && left.length === 1 && resembles(subject, arrived[0]);
  return moved ? { ...verdict, moved } : AMBIGUOUS;
}
