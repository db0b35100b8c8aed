import { type Finding, sourceKey } from "../extract/finding.ts";
import { sentenceHash } from "./typed.ts";

const OUR_TEXT =
  /(?:<|&lt;)kedge-memory(?:>|&gt;)[\s\S]*?(?:(?:<|&lt;)\/kedge-memory(?:>|&gt;)|$)|^.*\[mem-[a-z2-7]{10}[ ,].*$|^(?:Kedge(?::| has kept| kept a rule)|The user's standing rules for this project, kept by Kedge\.).*$/gm;

/** A prompt or a reply as capture reads it: redacted, and without what Kedge itself has said. */
export const cleanText = (text: string, redact: (text: string) => string): string =>
  redact(text).replace(OUR_TEXT, "").toWellFormed().trim();

/**
 * `source` names the prompt. The prompt hook and the session log name it differently, so the store spots the duplicate
 * by its text.
 */
export const ruleFinding = (source: string, rule: string, at: string | undefined) =>
  ({
    type: "rule",
    kind: "preference",
    key: sourceKey(source, sentenceHash(rule)),
    body: rule,
    tags: [],
    at,
  }) satisfies Partial<Finding>;
