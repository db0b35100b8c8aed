import { stemmer } from "stemmer";
import { rivalsOf } from "./rivals.ts";

/** A rule as stemmed words, by the part that each plays. */
export interface Demands {
  wanted: string[];
  /** One phrase for each thing that it forbids. */
  rejected: string[][];
  /** Where or when it holds. Empty means everywhere. */
  scope: string[];
}

const FILLER =
  /^(?:a|an|the|we|i|you|our|my|your|it|is|are|be|to|of|as|with|by|and|do|always|ever|please|should|must|shall|use[sd]?|using|prefer(?:red)?|want|like|all|every|each|just|actually|now|instead|anymore|again|here|that|keep|stored?|written|write|writing|so|have|has|need|let's|we'(?:re|ve|ll)|i've|it's|can|may|switch(?:ed|ing)?|moved?|moving|migrated|allowed|fine|ok|okay|siempre|sempre|toujours|immer)$/;
const NEGATION = /^(?:not|never|no|don'?t|\w+n't|avoid|stop|without|nunca|jamais|nie|niemals)$/;
const STARTS_SCOPE = /^(?:in|for|on|when|whenever|if|inside|within|under|before|after|unless|except|outside)$/;
/** These only introduce a scope. The others are part of its meaning. */
const PLAIN_PREPOSITION = /^(?:in|for|on|when|whenever|inside|within|under)$/;
/** After these, "in" gives the demand itself: "tests go in test/". */
const TAKES_PLACE = /^(?:go|goes|lives?|belongs?|put|place|keep|stored?|reply|respond|answer|write|written|are|be)$/;
const EMPHASIS =
  /\b(?:from now on|going forward|in (?:the )?future|make sure|(?:in|for|across) (?:this|our|the) (?:repo(?:sitory)?|project|codebase))\b|^no,/g;
const TOKEN = /[\u3040-\u9fff\uac00-\ud7af]|[\w@\u00c0-\u1fff]+(?:[./'-][\w\u00c0-\u1fff]+)*[+#/]*|[,;.<>=]/g;

/** Says that the rule has changed, and nothing of what it is. */
const CHANGE_OF_MIND =
  /\b(?:(?:the |our |that )?(?:policy|rules?|conventions?) (?:has |have )?changed|changed (?:my|our) minds?|change of plans?|on second thoughts?|scratch that|after all|these days|nowadays)\b/g;
const FROM_TO = /\b(?:switch|mov|migrat|chang)\w* (?:over |back )?from (\S+(?: \S+)?) to ([^,.;]+)/g;

const REASON = /(?: because| since|, (?:it|they)(?:'s|'re)?) [^.;]*/g;

/** The stemmer leaves "add" but makes "ad" of "adding". */
export const stem = (word: string): string => (/^[a-z]+$/.test(word) ? stemmer(word).replace(/(.)\1$/, "$1") : word);

export function demandsOf(rule: string): Demands {
  const text = rule
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(REASON, "")
    .replace(EMPHASIS, " ")
    .replace(CHANGE_OF_MIND, " ")
    .replace(FROM_TO, "$2, not $1")
    .replace(
      /\b(?:(?:switch|mov|chang)\w* (?:over|back)|go(?:ing)? back) to\b|\b(?:let's|we'll|we're) go(?:ing)? with\b/g,
      "use",
    )
    .replace(/(?<=\b(?:let's|we|we're|we've) )(?:drop|ditch|stop)\w*/g, "stop")
    .replace(/\bdep(s?)\b/g, "dependency")
    .replace(/(?<=\buse \S{1,40}) to /g, " for ")
    .replace(/\b(?:instead of|rather than|no longer|no more)\b/g, ", not")
    .replace(/(?<=\bprefer .{1,60}) over /g, ", not ");
  const demands: Demands = { wanted: [], rejected: [], scope: [] };
  let part = demands.wanted;
  let takesPlace = false;
  const words = text.match(TOKEN) ?? [];
  // "Jest for tests" says no more than "Jest".
  const implied = new Set(words.flatMap((word) => rivalsOf(word)?.job.map(stem) ?? []));
  for (const [at, word] of words.entries()) {
    const isOpeningScope = part === demands.scope && demands.wanted.length + demands.rejected.length === 0;
    // In "store dates as UTC in the database", the form is the demand and the place is its scope.
    takesPlace = word !== "as" && (takesPlace || TAKES_PLACE.test(word));
    if (/^(?:[,;.]|but)$/.test(word) || (isOpeningScope && /^(?:we|always|use)$/.test(word))) {
      part = demands.wanted;
    } else if (NEGATION.test(word)) {
      part = [];
      demands.rejected.push(part);
    } else if (STARTS_SCOPE.test(word)) {
      const namesChoice = rivalsOf(words[at + 1]?.replace(/(?<=day)s$/, "") ?? "")?.isTechnical === false;
      if (!namesChoice && !(takesPlace && /^(?:in|under)$/.test(word))) part = demands.scope;
      if (!PLAIN_PREPOSITION.test(word)) part.push(word);
    } else if (!FILLER.test(word) && !implied.has(stem(word))) {
      part.push(stem(word));
    }
  }
  return { ...demands, rejected: demands.rejected.filter((phrase) => phrase.length > 0) };
}
