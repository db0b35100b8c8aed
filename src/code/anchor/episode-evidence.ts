// What an episode's words rest on in one file, as far as text alone can tell.

import type { Evidence } from "../../model/schemas/memory.ts";
import { AND, tightestSpan } from "../fresh/evidence.ts";
import { languageOf } from "../languages/languages.ts";
import type { Source } from "../source.ts";
import { holdsPhrase, tokensOf } from "../tokens.ts";
import { SIGNATURE_WORDS } from "./cues.ts";
import { type Declaration, declarationIn, parametersOf } from "./declaration.ts";
import { isPresentedAsName, isProse, type Mention } from "./mentions.ts";

const MOST_EVIDENCE = 16;
/** The most tokens from a name to its value, with room for a type between them. */
const VALUE_TOKENS = 4;

export const isName = (mention: Mention): boolean =>
  !mention.within && /^[\w$]{2,}$/.test(mention.name) && (mention.form === "code" || isPresentedAsName(mention));

/** Evidence that holds while two phrases stay as close as they are now, give or take `slack` tokens. */
function together({ whole }: Source, pair: [string, string], slack: number, most = Infinity): Evidence[] {
  const span = tightestSpan(whole.tokens, pair.map(tokensOf));
  return span === undefined || span > most ? [] : [{ kind: "line", text: pair.join(AND), at: span + slack }];
}

function signature(source: Source, declaration: Declaration, { args, passage }: Mention): Evidence[] {
  const isSpokenOf = args || passage.words.some((word) => SIGNATURE_WORDS.has(word));
  const list = isSpokenOf && parametersOf(declaration);
  if (!list) return [];
  return [
    ...together(source, [declaration.lead, list.end], Number(list.mayGainComma)),
    ...list.names.flatMap((name) => together(source, [declaration.lead, name], 0)),
  ];
}

export function evidenceIn(source: Source, mentions: Mention[]): Evidence[] {
  const isCode = languageOf(source.path) !== undefined;
  const literals = mentions.filter(({ form, text }) => form === "literal" && /\w/.test(text));
  const all = mentions.flatMap((mention): Evidence[] => {
    const { name, form, passage } = mention;
    const mayCount = isCode ? isName(mention) : form !== "literal" && !isProse(mention);
    if (!mayCount || !holdsPhrase(source.whole.tokens, tokensOf(name))) return [];
    const declaration = isCode ? declarationIn(source, name) : undefined;
    const values = literals.filter((literal) => literal.passage === passage);
    const exact = [
      ...(declaration ? signature(source, declaration, mention) : []),
      ...values.flatMap(({ text }) => together(source, [name, text], 1, VALUE_TOKENS)),
    ];
    return exact.length === 0 && (declaration || form === "code") ? [{ kind: "uses", text: name }] : exact;
  });
  return [...new Map(all.map((evidence) => [evidence.text, evidence])).values()].slice(0, MOST_EVIDENCE);
}
