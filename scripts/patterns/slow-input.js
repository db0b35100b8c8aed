// Finds a text on which a regular expression is worse than linear. No search is run, so no clock is read.
import { RegExpParser } from "@eslint-community/regexpp";
import { automatonOf, LARGEST_BOUND, nodesIn } from "./automaton.js";

const MOST_AMBIGUOUS = 8;

const isUnbounded = ({ type, max }) => type === "Quantifier" && max > LARGEST_BOUND;

function endsPattern(node) {
  const { elements, parent } = node.parent;
  return elements?.at(-1) === node && (parent.type === "Pattern" || (!parent.kind && endsPattern(parent)));
}

/** The shortest text that leads from `starts` to each state. */
function textsFrom(starts, characters) {
  const texts = new Map(starts.map((state) => [state, ""]));
  for (const [state, text] of texts) {
    for (const [index, next] of state.next.entries()) {
      for (const to of next) if (!texts.has(to)) texts.set(to, text + characters[index]);
    }
  }
  return texts;
}

/** The strongly connected components that hold a cycle, by Tarjan's algorithm. */
function loopsIn(nodes, successorsOf) {
  const [loops, stack, depths] = [[], [], new Map()];
  const visit = (node) => {
    if (depths.has(node)) return depths.get(node);
    const depth = stack.push(node) - 1;
    depths.set(node, depth);
    const lowest = successorsOf(node).reduce((least, to) => Math.min(least, visit(to)), Infinity);
    if (lowest < depth) return lowest;
    const component = stack.splice(depth);
    for (const member of component) depths.set(member, Infinity);
    if (lowest === depth) loops.push(component);
    return Infinity;
  };
  nodes.forEach(visit);
  return loops;
}

/** Pairs of states that one text leads back to themselves, the second without ever being sure to match. */
function loopsInStep(states) {
  const pairs = new Map();
  const pairOf = (outer, inner) => {
    const key = `${outer.id} ${inner.id}`;
    if (!pairs.has(key)) pairs.set(key, { outer, inner });
    return pairs.get(key);
  };
  const scans = loopsIn(states, ({ inVain }) => inVain.flat());
  return scans.flatMap((scan) =>
    loopsIn(
      states.flatMap((outer) => scan.map((inner) => pairOf(outer, inner))),
      ({ outer, inner }) =>
        inner.inVain.flatMap((next, index) =>
          next.filter((to) => scan.includes(to)).flatMap((to) => outer.next[index].map((other) => pairOf(other, to))),
        ),
    ),
  );
}

/**
 * A text that leads from `outer` back to itself, from `inner` back to itself, and from `outer` to `inner` by a path of
 * its own. Each repeat of it then starts one more scan, which runs over all the repeats that follow before it fails.
 * What holds for one pair of a loop holds for all.
 */
function repeatIn(loop, characters) {
  const [{ outer, inner }] = loop;
  const inLoop = new Set(loop.map((pair) => `${pair.outer.id} ${pair.inner.id}`));
  const queue = [[outer, outer, inner, false, ""]];
  const seen = new Set();
  for (const [stays, crosses, scans, hasParted, text] of queue) {
    if (hasParted && stays === outer && crosses === inner && scans === inner) return text;
    for (const [index, character] of characters.entries()) {
      for (const [scanWay, scan] of scans.inVain[index].entries()) {
        for (const stay of stays.next[index].filter(({ id }) => inLoop.has(`${id} ${scan.id}`))) {
          for (const [crossWay, cross] of crosses.next[index].entries()) {
            const parted = hasParted || crosses !== scans || crossWay !== scanWay;
            const key = `${stay.id} ${cross.id} ${scan.id} ${parted}`;
            if (!seen.has(key)) queue.push([stay, cross, scan, parted, text + character]);
            seen.add(key);
          }
        }
      }
    }
  }
}

/** Why a pattern may be worse than linear, or undefined if it is not. Where it cannot tell, it gives a reason. */
export function whySlow({ source, flags }) {
  const options = { unicode: flags.includes("u"), unicodeSets: flags.includes("v") };
  const pattern = new RegExpParser().parsePattern(source, 0, source.length, options);
  const nodes = nodesIn(pattern);
  // A bound does not tame a repeat whose text can be split in several ways, if what follows can fail.
  const ambiguous = nodes
    .filter(
      (node) => node.element?.alternatives && node.max > MOST_AMBIGUOUS && !isUnbounded(node) && !endsPattern(node),
    )
    .find(({ element }) => whySlow({ source: `(?<![^])${element.raw}*[]`, flags }));
  if (ambiguous) return `${ambiguous.raw} can match one text in very many ways`;
  if (!nodes.some(isUnbounded)) return undefined;
  const behind = nodes.find((node) => node.kind === "lookbehind" && nodesIn(node).some(isUnbounded));
  if (behind) return `${behind.raw} looks behind without a bound`;

  const { characters, starts } = automatonOf(pattern, flags);
  const prefixes = textsFrom(starts, characters);
  for (const loop of loopsInStep([...prefixes.keys()])) {
    const repeat = repeatIn(loop, characters);
    if (repeat)
      return `it rescans ${JSON.stringify(prefixes.get(loop[0].outer))} + ${JSON.stringify(repeat)}.repeat(n)`;
  }
}
