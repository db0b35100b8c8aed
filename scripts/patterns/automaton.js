// Turns a regular expression into a graph of the steps that a backtracking search with it can take.

/** A repeat with a larger bound counts as having none. */
export const LARGEST_BOUND = 1000;
/** Further copies of a bounded repeat add states, but no new kind of path. */
const MOST_COPIES = 3;
/** Stands for the start or the end of the text. */
const EDGE = "";
/** Between 0 and 1, for an assertion that the two nearest characters do not decide. */
const MAYBE = 0.5;
const ACCEPT = { kind: "accept" };
/** With ASCII and the characters that a pattern spells, these tell its classes apart. */
const UNICODE_SAMPLES = "éÉßяЯ中あ한٣²\u0301\u0085\u00a0\u200b\u2028\ue000—“”€×©😀";

const isCharacter = ({ type }) => type.includes("Character");
const isWord = (character) => /\w/.test(character);
const endsLine = (character) => /[\n\r\u2028\u2029]/.test(character);

export const nodesIn = (node) => [
  node,
  ...(node.alternatives ?? node.elements ?? [node.element ?? []].flat()).flatMap(nodesIn),
];

/** One character for each set of characters that the pattern treats alike, and the test of a character. */
function alphabetOf(pattern, flags) {
  const nodes = nodesIn(pattern);
  const tests = new Map();
  for (const { raw } of nodes.filter((node) => isCharacter(node) && !isCharacter(node.parent))) {
    if (!tests.has(raw)) tests.set(raw, new RegExp(raw, flags.replace(/[^isuv]/g, "")));
  }
  const spelled = nodes.flatMap(({ value, min, max }) => [value, min?.value, max?.value]).filter(Number.isInteger);
  const codes = [...Array(128).keys(), ...spelled.flatMap((code) => [code, Math.min(code + 1, 0x10ffff)])];
  const samples = [..."a0 ", ...codes.map((code) => String.fromCodePoint(code)), ...UNICODE_SAMPLES];
  const firstAlike = (among) => {
    const first = new Map();
    return (character) => {
      const key = [isWord(character), endsLine(character), ...among.map((test) => test.test(character))].join();
      if (!first.has(key)) first.set(key, character);
      return first.get(key);
    };
  };
  const characters = [...new Set(samples.map(firstAlike([...tests.values()])))];
  const behind = nodes.filter(({ kind }) => kind === "lookbehind").flatMap(nodesIn);
  const asSeenBehind = firstAlike(behind.flatMap(({ raw }) => tests.get(raw) ?? []));
  return {
    characters,
    /** What assertions can tell of a character once it has been passed. */
    passed: new Map(characters.map((character) => [character, asSeenBehind(character)])),
    fits: ({ raw }, character) => character !== EDGE && tests.get(raw).test(character),
  };
}

/** Compiles `node` to instructions that go on with `next`. A choice lists its ways in the order that they are tried. */
function compile(node, next) {
  if (isCharacter(node)) return { kind: "character", node, next };
  const choice = (then) => ({ kind: "choice", ways: node.alternatives.map((one) => compile(one, then)) });
  switch (node.type) {
    case "Alternative":
      return node.elements.reduceRight((then, element) => compile(element, then), next);
    case "Assertion":
      return { kind: "assertion", node, next, scan: node.kind === "lookahead" && choice({ kind: "choice", ways: [] }) };
    case "Backreference":
      return compile(node.resolved, { kind: "assertion", node, next });
    case "Quantifier": {
      const inOrder = (again) => (node.greedy ? [again, next] : [next, again]);
      let start = next;
      if (node.max > LARGEST_BOUND) {
        start = { kind: "choice" };
        start.ways = inOrder(compile(node.element, start));
      } else {
        for (let left = Math.min(node.max - node.min, MOST_COPIES); left > 0; left--) {
          start = { kind: "choice", ways: inOrder(compile(node.element, start)) };
        }
      }
      for (let left = Math.min(node.min, MOST_COPIES); left > 0; left--) start = compile(node.element, start);
      return start;
    }
    default:
      return choice(next);
  }
}

/** Whether `node` matches between two characters, read forwards or else backwards: 0, 1 or MAYBE. */
function holds(node, place, isBackwards) {
  const { before, after, fits, isMultiline } = place;
  if (isCharacter(node)) return Number(fits(node, isBackwards ? before : after));
  if (node.kind === "start") return Number(before === EDGE || (isMultiline && endsLine(before)));
  if (node.kind === "end") return Number(after === EDGE || (isMultiline && endsLine(after)));
  if (node.kind === "word") return Number((isWord(before) !== isWord(after)) !== node.negate);
  if (node.alternatives) {
    const direction = node.kind ? node.kind === "lookbehind" : isBackwards;
    const best = Math.max(...node.alternatives.map((one) => holds(one, place, direction)));
    return node.negate ? 1 - best : best;
  }
  const first = node.elements?.at(isBackwards ? -1 : 0) ?? (node.min > 0 && node.element);
  if (!first) return MAYBE;
  return Math.min(holds(first, place, isBackwards), (node.elements?.length ?? node.min) === 1 ? 1 : MAYBE);
}

/**
 * Where `instruction` can lead on the next character, in order. A step with no `to` ends the match before that character.
 * A step is sure if no doubtful assertion is on it.
 */
function stepsFrom(instruction, place, isSure = true, trail = []) {
  const { kind, node, next, scan, ways } = instruction;
  if (kind === "accept") return [{ isSure }];
  if (kind === "character") return place.fits(node, place.after) ? [{ to: next, isSure }] : [];
  // A repeat stops once it matches nothing.
  if (trail.filter((one) => one === instruction).length > 1) return [];
  if (kind === "choice") return ways.flatMap((way) => stepsFrom(way, place, isSure, [...trail, instruction]));
  const verdict = node.type === "Backreference" ? MAYBE : holds(node, place);
  return [
    ...(scan ? stepsFrom(scan, place, false, trail) : []),
    ...(verdict > 0 ? stepsFrom(next, place, isSure && verdict === 1, trail) : []),
  ];
}

/**
 * The states at which a search for every match starts. A state's `next[i]` lists those that may be tried after
 * `characters[i]`. `inVain[i]` is the first of those, that the search may have to back out of with nothing matched.
 */
export function automatonOf(pattern, flags) {
  const { characters, passed, fits } = alphabetOf(pattern, flags);
  const search = { kind: "choice", ways: [compile(pattern, ACCEPT)] };
  const states = [];
  const known = new Map();
  const stateOf = (instruction, before) => {
    if (!known.has(instruction)) known.set(instruction, new Map());
    const byBefore = known.get(instruction);
    if (!byBefore.has(before)) {
      byBefore.set(before, { id: states.length, instruction, before, mayFail: false });
      states.push(byBefore.get(before));
    }
    return byBefore.get(before);
  };
  const isSticky = flags.includes("y");
  stateOf(search, EDGE);
  for (const before of passed.values()) stateOf(search, before);
  for (const state of states) {
    state.steps = [...characters, EDGE].map((after) =>
      stepsFrom(state.instruction, { before: state.before, after, fits, isMultiline: flags.includes("m") }).map(
        ({ to, isSure }) => ({ to: to && stateOf(to, passed.get(after)), isSure }),
      ),
    );
  }

  const succeeds = ({ to, isSure }) => isSure && !to?.mayFail;
  const canFail = ({ instruction, steps }) => instruction !== search && !steps.every((some) => some.some(succeeds));
  for (let failing = states; failing.length > 0; ) {
    failing = states.filter((state) => !state.mayFail && canFail(state));
    for (const state of failing) state.mayFail = true;
  }

  // A step that fails only where the text ends at once leaves the others no text to scan.
  const isLast = ({ to, isSure }) => isSure && (!to || to.steps.slice(0, -1).every((some) => some.some(succeeds)));
  const nextOf = ({ instruction, before, steps }, index) => {
    const skip = isSticky ? [] : [stateOf(search, passed.get(characters[index]))];
    // Nothing is tried after a step that succeeds. After a match, the search starts again.
    const last = steps[index].findIndex(isLast);
    const tried = last < 0 ? steps[index] : steps[index].slice(0, last + 1);
    const next = tried.flatMap(({ to }) => to ?? []);
    const matches = tried.some(({ to }) => !to);
    if (instruction === search) return matches || last < 0 ? [...next, ...skip] : next;
    return matches && (!isSticky || flags.includes("g")) ? [...next, ...nextOf(stateOf(search, before), index)] : next;
  };
  for (const state of states) {
    state.next = characters.map((_, index) => nextOf(state, index));
    state.inVain = characters.map((_, index) =>
      state.instruction === search || state.steps[index].some(succeeds)
        ? []
        : state.steps[index].flatMap(({ to }) => to ?? []),
    );
  }
  return { characters, starts: isSticky ? states.filter(({ instruction }) => instruction === search) : [states[0]] };
}
