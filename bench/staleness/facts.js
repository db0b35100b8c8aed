import { isSpecialMethod, samePlace } from "./truth.js";

const isVariadic = (param) => /^[.*]/.test(param);
const isCallable = ({ type }) => type === "function" || type === "class";

function* functionFacts({ name, params, calls }, release) {
  if (params?.length > 0) yield { kind: "signature", params };
  if (params && !params.some(isVariadic)) yield { kind: "count", count: params.length };
  for (const param of params ?? []) if (!isVariadic(param)) yield { kind: "parameter", param };
  for (const callee of calls) {
    const targets = release.named(callee);
    if (callee !== name && targets.length === 1 && isCallable(targets[0])) yield { kind: "call", callee };
  }
}

function* factsAbout(subject, release) {
  if (subject.type === "function") yield* functionFacts(subject, release);
  if (subject.type === "constant" && /^[^\n`]{1,80}$/.test(subject.text)) yield { kind: "value", value: subject.value };
  if (subject.type !== "other" && !isSpecialMethod(subject)) yield { kind: "location" };
}

/** Everything that can be stated about the files under `source`, of definitions that a sentence can single out. */
export function listFacts(release, source) {
  const isAlone = (subject) =>
    release
      .named(subject.name)
      .filter((other) => (subject.owner ? samePlace(other, subject) : other.file === subject.file)).length === 1;
  return release.all
    .filter((subject) => subject.file.startsWith(source) && isAlone(subject))
    .flatMap((subject) => Array.from(factsAbout(subject, release), (fact) => ({ ...fact, subject })));
}

/** Up to `limit` facts at random, the kinds taking turns so that the commonest does not crowd out the rest. */
export function sampleFacts(facts, limit, random) {
  const taken = {};
  return facts
    .map((fact) => ({ fact, lot: random() }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ fact }) => {
      taken[fact.kind] = (taken[fact.kind] ?? 0) + 1;
      return { fact, turn: taken[fact.kind] };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, limit)
    .map(({ fact }) => fact);
}
