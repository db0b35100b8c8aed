// Claims that the project depends on a package, or has a tool configured.
import type { Claim } from "../../model/schemas/memory.ts";
import { isCommonWord } from "../manifests/common-words.ts";
import { hasTraceOf, requirementsNamed } from "../manifests/requirements.ts";
import type { ClaimKind, Result, Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { invocationsIn, type Word } from "./invocations.ts";
import type { Text } from "./text.ts";

/** A plain name, a scoped or vendor's one, a Go module or a Maven coordinate. */
const PACKAGE = /^(?:@?[a-z][\w.-]*[/:])?[a-z][\w.-]*[a-z\d]$|^\w+\.\w+(?:\/[\w.-]+){1,4}$/i;
const FILE_OR_CONSTANT = /\.(?:[a-ik-z][a-z]{0,3}|json|jsx|java)$|\/[^/]*\.js$|^[A-Z\d]+_[A-Z\d_]+$/;
const WORD = /(?<![\w@./-])@?[a-z](?:[\w./-]*\w)?/gi;
const CUE_WORD = /^(?:us(?:e|es|ing)|with|via|by|on|through|runs?|prefer|requires?|needs?|like)$/i;
const CUE_MARK = /[:(+|]|\*\*$| [-–—] $/;
const LIST_MARK = /^[\s*`,&]*$/;
const CUE_AFTER = /^\** (?:for|is used|\+) /;
const CALLED_A_PACKAGE = /^[`*]* (?:crate|gem|library|dependency)\b/;

/** Words that stand where a text names what it uses: after "with" or a colon, before "for", or in a list of such. */
function cuedWords({ prose, content }: Text): Word[] {
  const words: Word[] = [];
  let [previous, isInList] = [{ text: "", end: 0 }, false];
  for (const { 0: text, index: start } of prose.matchAll(WORD)) {
    const end = start + text.length;
    const [gap, after] = [content.slice(previous.end, start), content.slice(end, end + 20)];
    const continuesList: boolean = isInList && LIST_MARK.test(gap) && /[,&]|^(?:and|or)\b/.test(previous.text + gap);
    const isCued: boolean =
      continuesList || (CUE_WORD.test(previous.text) && gap.length < 4) || CUE_MARK.test(gap.slice(-4));
    if (isCued || CUE_AFTER.test(after) || CALLED_A_PACKAGE.test(after)) words.push({ text, start, end });
    isInList = isCued || (isInList && /^(?:and|or)$/.test(text));
    previous = { text, end };
  }
  // Ginkgo/Gomega is two names.
  return words.flatMap((word) => {
    const [, first, second] = /^([\w-]+)\/([\w-]+)$/.exec(word.text) ?? [];
    if (!first || !second) return word;
    return [
      { text: first, start: word.start, end: word.start + first.length },
      { text: second, start: word.end - second.length, end: word.end },
    ];
  });
}

function find(text: Text): Stated[] {
  const stated = (words: Word[], isGuess: boolean): Stated[] =>
    words
      .filter(({ text: name }) => name.length <= 100 && PACKAGE.test(name) && !FILE_OR_CONSTANT.test(name))
      .filter(
        ({ text: name, end }) =>
          !isCommonWord(name) || (!isGuess && CALLED_A_PACKAGE.test(text.content.slice(end, end + 20))),
      )
      .map(({ text: name, start, end }) => ({
        start,
        end,
        readings: [{ kind: "dependency", name }],
        ...(isGuess && { isGuess }),
      }));
  const spans = text.spans.map(({ code, start, end }) => ({ text: code, start, end }));
  const programs = invocationsIn(text).flatMap(({ program, isInstalled }) => (isInstalled ? program : []));
  const all = [...stated(cuedWords(text), true), ...stated([...spans, ...programs], false)];
  return [...new Map(all.map((it) => [it.start, it])).values()];
}

const holdsIn = ({ name }: Claim, code: Codebase): string | undefined => requirementsNamed(name, code, 1)[0]?.file.path;

function test(claim: Claim, code: Codebase): Result {
  const { name } = claim;
  const path = holdsIn(claim, code);
  if (path) return { holds: true, path };
  const last = name.split(/[/:]/).findLast((part) => !isCommonWord(part) && !/^v\d+$/.test(part)) ?? name;
  if (hasTraceOf(name.startsWith("@") ? name : last, code)) return undefined;
  return { holds: false, reason: `no manifest declares \`${name}\`` };
}

export const dependency: ClaimKind = { find, test, holdsIn };
