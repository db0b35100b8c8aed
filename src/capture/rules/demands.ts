import { stemmer } from "stemmer";

/** A rule as stemmed words, by the part that each plays. */
export interface Demands {
  wanted: string[];
  /** One phrase for each thing that it forbids. */
  rejected: string[][];
  /** Where or when it holds. Empty means everywhere. */
  scope: string[];
}

const FILLER =
  /^(?:a|an|the|we|i|you|our|my|your|it|is|are|be|to|of|as|with|by|and|do|always|ever|please|should|must|shall|use[sd]?|using|prefer(?:red)?|want|like|all|every|each|just|actually|now|instead|anymore|again|here|that|keep|stored?|written|write|have|has|need|let's|switch(?:ed)?|moved?|siempre|sempre|toujours|immer)$/;
const NEGATION = /^(?:not|never|no|don'?t|\w+n't|avoid|stop|without|nunca|jamais|nie|niemals)$/;
const STARTS_SCOPE = /^(?:in|for|on|when|whenever|if|inside|within|under|before|after|unless|except|outside)$/;
/** These only introduce a scope. The others are part of its meaning. */
const PLAIN_PREPOSITION = /^(?:in|for|on|when|whenever|inside|within|under)$/;
/** After these, "in" gives the demand itself: "tests go in test/". */
const TAKES_PLACE = /^(?:go|goes|lives?|belongs?|put|place|keep|stored?|reply|respond|answer|write|written|are|be)$/;
const EMPHASIS =
  /\b(?:from now on|going forward|in (?:the )?future|make sure|(?:in|for|across) (?:this|our|the) (?:repo(?:sitory)?|project|codebase))\b|^no,/g;
const TOKEN = /[\u3040-\u9fff\uac00-\ud7af]|[\w@\u00c0-\u1fff]+(?:[./'-][\w\u00c0-\u1fff]+)*[+#/]*|[,;.<>=]/g;

export function demandsOf(rule: string): Demands {
  const text = rule
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(EMPHASIS, " ")
    .replace(/\b(?:instead of|rather than|no longer|no more)\b/g, ", not")
    .replace(/(?<=\bprefer .{1,60}) over /g, ", not ");
  const demands: Demands = { wanted: [], rejected: [], scope: [] };
  let part = demands.wanted;
  let takesPlace = false;
  for (const word of text.match(TOKEN) ?? []) {
    const isOpeningScope = part === demands.scope && demands.wanted.length + demands.rejected.length === 0;
    takesPlace ||= TAKES_PLACE.test(word);
    if (/^(?:[,;.]|but)$/.test(word) || (isOpeningScope && /^(?:we|always|use)$/.test(word))) {
      part = demands.wanted;
    } else if (NEGATION.test(word)) {
      part = [];
      demands.rejected.push(part);
    } else if (STARTS_SCOPE.test(word)) {
      if (!(takesPlace && /^(?:in|under)$/.test(word))) part = demands.scope;
      if (!PLAIN_PREPOSITION.test(word)) part.push(word);
    } else if (!FILLER.test(word)) {
      part.push(/^[a-z]+$/.test(word) ? stemmer(word) : word);
    }
  }
  return { ...demands, rejected: demands.rejected.filter((phrase) => phrase.length > 0) };
}
