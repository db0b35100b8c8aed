// Scores what a task was given. Only the text is read, so the measure holds whatever labels a build prints.
import { isItem } from "../sessions/injected-text.js";

/** The measure has its own list, so that a change to the product's cannot move a score. */
const FUNCTION_WORDS = new Set(
  `a an and are as at be but by each for from in into is it its of on or per than that the their then this to when
  with`.split(/\s+/),
);
const PHRASE_WORDS = 4;

const wordsOf = (text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
export const chatText = (turns) => turns.map(({ text }) => text).join("\n");

function phrasesOf(text) {
  const words = wordsOf(text);
  return words.slice(PHRASE_WORDS - 1).map((_, index) => words.slice(index, index + PHRASE_WORDS).join(" "));
}

function policyWords({ policy }, present, absent) {
  const [has, lacks] = [present, absent].map((text) => new Set(wordsOf(text)));
  // That note is the data set's remark on a policy, and no part of it.
  const words = new Set(wordsOf(policy.replace("(post-amendment)", "")));
  return [...words].filter((word) => !FUNCTION_WORDS.has(word) && has.has(word) && !lacks.has(word));
}

/** The policy's words that its chats or its commit have, and the bug report lacks. */
const distinctiveWords = (task) => policyWords(task, task.commit ?? chatText(task.chats.flat()), task.bug_report);

function missedWords(words, text) {
  const given = new Set(wordsOf(text));
  return words.filter((word) => !given.has(word));
}

const shareIn = (words, text) => 1 - missedWords(words, text).length / Math.max(1, words.length);

export const policyShare = (task, text) => shareIn(distinctiveWords(task), text);

/** Returns a function that names the source with which a line shares most phrases. */
export function sourceFinder(sources) {
  const indexed = sources.map((source) => ({ source, phrases: new Set(phrasesOf(source.text)) }));
  return (line) => {
    const phrases = phrasesOf(line);
    const counts = indexed.map((each) => phrases.filter((phrase) => each.phrases.has(phrase)).length);
    const most = Math.max(...counts);
    return most > 0 ? indexed[counts.indexOf(most)].source : undefined;
  };
}

/** An amendment is delivered if most of the words that only it has were. */
function amendmentIn(task, text) {
  const [first, second] = task.chats.map(chatText);
  const words = policyWords(task, second, first);
  const [earlier, later] = [first, second].map((chat) => new Set(phrasesOf(chat)));
  const opening = phrasesOf(text).find((phrase) => earlier.has(phrase) !== later.has(phrase));
  const isDelivered = words.length > 0 && shareIn(words, text) > 0.5;
  return { words, missed: missedWords(words, text), isDelivered, isFirst: isDelivered && later.has(opening) };
}

function originOf(task, source) {
  if (source?.task) return source.task === task ? "own" : "other topic";
  return source?.origin ?? "repository";
}

/** Labels are left out, since a date or a hash could pass for a number of the policy. */
export function measure(task, given, findSource) {
  const lines = Object.entries(given).flatMap(([occasion, context]) =>
    context
      .split("\n")
      .filter(isItem)
      .map((line) => {
        const text = line.replace(/^- (\[[^\]]*\] )?/, "");
        return { occasion, line, text, origin: originOf(task, findSource(text)) };
      }),
  );
  const textOf = (some) => some.map(({ text }) => text).join("\n");
  // Any long line has some of a policy's words by chance, so only lines from the task's own source count.
  const own = textOf(lines.filter(({ origin }) => origin === "own"));
  return {
    task,
    lines,
    share: policyShare(task, own),
    anyShare: policyShare(task, textOf(lines)),
    missed: missedWords(distinctiveWords(task), own),
    tokens: Object.values(given).join("").length / 4,
    briefingTokens: given.briefing.length / 4,
    amendment: task.chats.length > 1 ? amendmentIn(task, own) : undefined,
  };
}
