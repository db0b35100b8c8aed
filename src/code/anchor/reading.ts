// Works out what a text claims about a definition or file, as evidence that can be checked later.
import type { Evidence } from "../../model/schemas/memory.ts";
import { AND, isCalled, tightestSpan } from "../fresh/evidence.ts";
import type { Region } from "../source.ts";
import { holdsPhrase, positionsOf, shapeOf, tokensOf } from "../tokens.ts";
import * as cues from "./cues.ts";
import {
  isAbsent,
  isObjectOfCall,
  isProse,
  isWrittenAsCode,
  type Mention,
  type Passage,
  phraseOf,
  standsAsName,
} from "./mentions.ts";

const MOST_EVIDENCE = 16;
const MOST_LINES = 4;
/** Room for a type or a wrapper to appear between the phrases of a line. */
const SLACK = 1;

/** What a text says of one piece of code: the evidence, and the mentions that it accounts for. */
export class Reading {
  readonly evidence: Evidence[] = [];
  readonly explained = new Set<Mention>();

  add(evidence: Evidence, ...mentions: Mention[]): void {
    const isKnown = this.evidence.some(({ kind, text }) => kind === evidence.kind && text === evidence.text);
    if (!isKnown && this.evidence.length < MOST_EVIDENCE) this.evidence.push(evidence);
    for (const mention of mentions) this.explained.add(mention);
  }
}

const says = ({ words }: Passage, cue: ReadonlySet<string>): boolean => words.some((word) => cue.has(word));

/** "It has an `x` parameter" and "its first parameter is `x`" leave room for others, where "it takes `x`" does not. */
function isAboutOneOfSome({ text, words }: Passage, named: Mention[]): boolean {
  if (new Set(named.map(({ name }) => name)).size !== 1) return false;
  if (cues.STATES_ALL.test(text) || cues.STATES_COUNT.test(text.replace(/\bone of\b/, ""))) return false;
  return cues.positionsIn(words).length > 0 || cues.STATES_MEMBERSHIP.test(text);
}

function readSignature(reading: Reading, params: string[], subject: Mention | undefined, near: Mention[]): void {
  const passage = (subject ?? near[0])?.passage;
  if (!passage) return;
  const mentioned = params.filter((param) => near.some((mention) => mention.name === param && !isProse(mention)));
  // Whoever names every one of several parameters is speaking of the signature, in whatever words.
  const isCued =
    says(passage, cues.SIGNATURE_WORDS) ||
    /\b(declared|defined|called) with\b/.test(passage.text) ||
    (mentioned.length > 1 && mentioned.length === params.length);
  const isInCall = ({ within }: Mention): boolean => within !== undefined && within === subject;
  // A destructured parameter has several names.
  const names = params.map((param) => tokensOf(param).filter((token) => /\w/.test(token)));
  const isParam = ({ name, qualifiers }: Mention): boolean =>
    qualifiers.length === 0 && names.some((words) => words.includes(name));
  const listed = near.filter((mention) => isParam(mention) && (isCued || isInCall(mention)));
  const meant = listed.filter((mention) => !isProse(mention));
  const named = meant.length > 0 ? meant : listed.filter(({ text }) => text.length > 2 && text !== "the").slice(-1);
  const isAll = names.every((words) => words.length > 1 || listed.some(({ name }) => words.includes(name)));
  const isWholeList = isAll && (named.length > 0 || listed.length > 1) && !isAboutOneOfSome(passage, named);
  if (isWholeList || (isAll && listed.some(isInCall))) {
    reading.add({ kind: "params", text: params.join(", ") }, ...listed);
    return;
  }
  if (!isCued && !listed.some(isInCall)) return;

  for (const mention of named.filter(({ name }) => params.includes(name))) {
    const at = cues.positionsIn(passage.words).find((position) => params.at(position) === mention.name);
    reading.add({ kind: "param", text: mention.name, ...(at !== undefined && { at }) }, mention);
  }
  const isAboutInputs =
    passage.words.some((word) => /^(param|arg|signature|arity)/.test(word)) ||
    /^(takes|accepts|expects)$/.test(subject?.after[0] ?? "");
  if (cues.STATES_COUNT.test(passage.text) || (named.length === 0 && isAboutInputs)) {
    const count = String(params.length);
    reading.add({ kind: "arity", text: count }, ...near.filter(({ text }) => text === count));
  }
}

const squeeze = (text: string): string => text.replace(/[\s"'`]|,(?=\s*[\])}])/g, "");

function readValue(reading: Reading, region: Region, near: Mention[], passage: Passage | undefined): void {
  const { value, valueHash: text } = region;
  if (value === undefined || text === undefined || !passage) return;
  const shape = shapeOf(value);
  const said = shapeOf(passage.text.replace(/(?<=\d),(?=\d{3})/g, ""));
  const isNumber = /^[\s_.*+/<()-]*\d[\w\s.*+/<()-]*$/.test(value);
  const isSimple = isNumber || shape.length <= 1 || /^\w?(["'`])[^"'`]*\1$/.test(value);
  const words = shape.filter((token) => /\w/.test(token));
  const isQuoted =
    words.length > 0
      ? words.every((word) => said.includes(word))
      : squeeze(passage.text).includes(squeeze(value) || "\0");
  const isStated =
    isSimple &&
    ((isNumber && cues.STATES_NUMBER.test(passage.text.replace(/(?<![A-Za-z_])[A-Za-z_]+\d\w*/g, ""))) ||
      cues.STATES_VALUE.test(passage.text));
  if (!isQuoted && !isStated) return;
  const quoting = near.filter(
    (mention) => holdsPhrase(shape, phraseOf(mention)) || (isNumber && mention.form === "literal"),
  );
  reading.add({ kind: "value", text }, ...quoting);
}

/** The longest end of a dotted name that the code has: `Cart.total` is called as `this.total` or `total`. */
function spellingIn(tokens: string[], mention: Mention): string | undefined {
  const phrase = phraseOf(mention);
  if (phrase.length === 0) return undefined;
  // A backslash is no token, so without it a name's parts would run together.
  const isKeptAsWritten = mention.form === "literal" || mention.text.includes("\\");
  if (holdsPhrase(tokens, phrase)) return isKeptAsWritten ? mention.text : phrase.join("");
  return mention.form === "code" &&
    phrase.length > 2 &&
    tokens.includes(mention.name) &&
    tokens[tokens.indexOf(mention.name) + 1] === "("
    ? mention.name
    : undefined;
}

/** Whether a mention is part of what its sentence says of a symbol, and not a word that the code happens to hold. */
export function mayBeEvidence(mention: Mention, isOfFunction: boolean): boolean {
  // A class or a module holds too much for a name in it to show anything, unless the sentence says so.
  const isClaim = isOfFunction || mention.within !== undefined || mention.passage.words.some(cues.isClaimWord);
  const isMeant =
    mention.form === "literal" ||
    isWrittenAsCode(mention) ||
    isNamedByVerb(mention) ||
    (isOfFunction && standsAsName(mention));
  return isMeant && (isClaim || mention.form === "literal") && !isAbsent(mention);
}

const isNamedByVerb = (mention: Mention): boolean =>
  isObjectOfCall(mention) ||
  /^(returns|extends|implements|throws)$/.test(mention.before.find((word) => !/^(an?|the)$/.test(word)) ?? "");

function readNames(reading: Reading, region: Region, others: Mention[]): void {
  const head = region.definition?.kind === "value" ? [] : tokensOf(region.head);
  for (const mention of others) {
    if (reading.explained.has(mention)) continue;
    const text = spellingIn(region.tokens, mention);
    if (text === undefined || text === region.definition?.name || /^[01]$/.test(text)) continue;
    // What a text says of a constant's number is its `value`, and a part of that says nothing.
    if (region.definition?.kind === "value" && /^\d/.test(text)) continue;
    if (!mayBeEvidence(mention, region.definition?.kind === "function")) continue;
    const phrase = tokensOf(text);
    const isWord = mention.form === "word";
    if (mention.form !== "literal" && isCalled(region, phrase)) {
      if (!isWord || region.definition?.kind === "function") reading.add({ kind: "calls", text }, mention);
    } else if (isProse(mention)) continue;
    else if (holdsPhrase(head, phrase)) {
      const isParam = region.definition?.params?.includes(text);
      if (!isParam || !isWord) reading.add({ kind: isParam ? "param" : "signature", text }, mention);
    } else if (!isWord) reading.add({ kind: "uses", text }, mention);
  }
}

/** What the text says of a definition. `subject` is where it names it, if it does. */
export function readSymbol(region: Region, subject: Mention | undefined, mentions: Mention[]): Reading {
  const reading = new Reading();
  const name = region.definition?.name;
  const others = mentions.filter(
    (mention) => mention !== subject && (mention.name !== name || mention.within === subject),
  );
  const passages = new Set(
    subject
      ? mentions.filter((mention) => mention.name === subject.name).map(({ passage }) => passage)
      : mentions.map(({ passage }) => passage),
  );
  for (const passage of passages) {
    const near = others.filter((mention) => mention.passage === passage);
    const own = mentions.find(
      (mention) =>
        mention.passage === passage && mention.name === name && (mention === subject || passage !== subject?.passage),
    );
    if (region.definition?.params) readSignature(reading, region.definition.params, own, near);
    readValue(reading, region, near, passage);
  }
  readNames(
    reading,
    region,
    others.filter((mention) => passages.has(mention.passage)),
  );
  return reading;
}

/** What the text quotes from a file: the lines that hold its names and values. */
export function readLines(region: Region, mentions: Mention[], isCode: boolean): Reading {
  const reading = new Reading();
  const lower = new Map(region.tokens.map((token) => [token.toLowerCase(), token]));
  const present = mentions.flatMap((mention) => {
    const spelled = mention.form === "word" ? (lower.get(mention.text.toLowerCase()) ?? "") : mention.text;
    // In a configuration file, the parts of a dotted name are on different lines.
    const text = holdsPhrase(region.tokens, tokensOf(spelled)) || isCode ? spelled : mention.name;
    const phrase = tokensOf(text);
    return phrase.length > 0 && !isProse(mention) && holdsPhrase(region.tokens, phrase) && !isAbsent(mention)
      ? [{ mention, text, phrase }]
      : [];
  });
  const lines = region.code.split("\n").flatMap((line) => {
    const likely =
      line.length > 2000
        ? []
        : present.filter(({ phrase }) => line.includes(phrase[0] ?? "") || /^\d/.test(phrase[0] ?? ""));
    const tokens = likely.length > 0 ? tokensOf(line) : [];
    const found = likely
      .map((item) => ({ ...item, at: positionsOf(tokens, item.phrase)[0] ?? -1 }))
      .filter(({ at }) => at >= 0);
    const distinct = [...new Map(found.map((item) => [item.at, item])).values()].sort((a, b) => a.at - b.at);
    const isSetting =
      !isCode &&
      distinct.length > 1 &&
      distinct.some(({ mention }) => mention.form !== "word") &&
      tokens.length <= 12 &&
      /[:=]/.test(line);
    const isQuoted = distinct.some(
      ({ mention, text }) =>
        (mention.form === "code" && isWrittenAsCode(mention)) ||
        (mention.form === "literal" && (distinct.length > 1 || !/^\d{1,2}$/.test(text))),
    );
    return isSetting || isQuoted ? [distinct] : [];
  });
  const worth = (line: (typeof lines)[number]): number =>
    line.reduce((sum, { mention }) => sum + (mention.form === "word" ? 1 : 2), 0);
  for (const line of lines.sort((a, b) => worth(b) - worth(a))) {
    if (reading.evidence.length >= MOST_LINES) break;
    const isNews = line.some(
      ({ mention }) => !reading.explained.has(mention) && (mention.form !== "word" || reading.evidence.length === 0),
    );
    if (!isNews) continue;
    // In code, names that merely share a line today need not stay together; a name and its value must.
    const kept =
      isCode && line.every(({ mention }) => mention.form !== "literal")
        ? line.filter(({ mention }) => isWrittenAsCode(mention))
        : line;
    if (kept !== line || line.length === 1) {
      for (const { mention, text } of kept) reading.add({ kind: "uses", text }, mention);
      continue;
    }
    const at =
      (tightestSpan(
        region.tokens,
        line.map(({ phrase }) => phrase),
      ) ?? 0) + SLACK;
    reading.add(
      { kind: "line", text: line.map(({ text }) => text).join(AND), at },
      ...line.map(({ mention }) => mention),
    );
  }
  return reading;
}
