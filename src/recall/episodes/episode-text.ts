// The three labelled parts of an episode's body, and what hooks say of them.

import type { Memory } from "../../model/schemas/memory.ts";
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten } from "../../model/text.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { excerptOf } from "../excerpt.ts";
import { shareIn, topicTerms } from "./topic-terms.ts";

const ASKED_SHARE = 0.35;
const ASKED_CHARS = 280;
const FILES_NAMED = 4;
/** A sentence with no more terms than this may be only a remark. */
const REMARK_TERMS = 2;

/** Stands in an episode's question where the prompt had a rule. */
export const RULE = "[rule]";

export const withoutRuleMarks = (asked: string): string => asked.replace(/(?:^| )\[rule\]\.?(?= |$)/g, "").trim();

interface EpisodeText {
  asked: string;
  conclusion: string;
  files: string[];
}

/** Each part is one line, so that a reply cannot pass for the question or the files. */
export function episodeBody({ asked, conclusion, files }: EpisodeText): string {
  const parts = { Asked: asked, Concluded: conclusion, Files: files.join(", ") };
  return Object.entries(parts)
    .flatMap(([label, text]) => (text ? `${label}: ${oneLine(text)}` : []))
    .join("\n");
}

/** Splits an episode's body. An episode that was saved by hand is all conclusion. */
export function episodeParts(body: string): EpisodeText {
  const asked = /^Asked: (.*)/.exec(body);
  const files = /(?:^|\n)Files: (.*)$/.exec(body);
  const conclusion = body.slice(asked?.[0].length, files?.index).replace(/^\n?Concluded: /, "");
  return { asked: asked?.[1] ?? "", conclusion, files: files?.[1]?.split(", ") ?? [] };
}

/** A question without the remarks before it that its answer does not take up, such as thanks for the turn before. */
function questionIn(asked: string, answer: string): string {
  const answered = new Set(topicTerms(answer));
  const sentences = splitSentences(asked);
  const start = sentences.findIndex((one) => {
    const terms = topicTerms(one);
    return isQuestion(one) || terms.length > REMARK_TERMS || shareIn(terms, answered) > 0;
  });
  return start > 0 && isQuestion(sentences[start] ?? "") ? sentences.slice(start).join(" ") : asked;
}

/** What a hook may say of an episode, in about `size` characters besides its files. Empty if that is nothing. */
export function episodeGist({ body, tags }: Pick<Memory, "body" | "tags">, size: number): string {
  const { conclusion, files, ...parts } = episodeParts(body);
  const asked = withoutRuleMarks(files.length > 0 ? parts.asked : questionIn(parts.asked, conclusion));
  const isWithheld = tags.includes(OUTSIDE_TAG);
  const question = shorten(asked, Math.min(ASKED_CHARS, Math.round(isWithheld ? size / 2 : size * ASKED_SHARE)));
  const room = size - question.length;
  const told = isWithheld ? "" : excerptOf(conclusion, [], room);
  const named = files.length > FILES_NAMED ? [...files.slice(0, FILES_NAMED), "…"] : files;
  const gist = episodeBody({ asked: question, conclusion: told, files: named });
  return gist && isWithheld ? `${gist} (Its reply followed outside text; \`show\` has it.)` : gist;
}
