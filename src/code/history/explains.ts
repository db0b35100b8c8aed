// Decides which commits explain something, and so are worth indexing.
import { LIMITS } from "../../model/limits.ts";
import type { LoggedCommit } from "./log.ts";
import { type Message, parseMessage } from "./message.ts";

export type LeftOut = "bot" | "merge" | "release" | "sweeping" | "no explanation";

const BOT = /\[bot\]|[ _-]bot\b|^(?:bot|dependabot|renovate|github[ -]actions?|semantic-release)\b/i;
/** A merge that was squashed or rebased has one parent. */
const MERGE = /^Merge (?:(?:remote-tracking )?branch|pull request|tag|commit) /;
/** An emoji, and the type and scope of a conventional commit. */
const PREFIX = /^(?::\w+:|[^\w\s]{1,4})? ?(?:\w+(?:\([^()]{0,80}\))?!?: )?/;
const RELEASE =
  /^(?:(?:prepar\w+|release[ds]?|publish|version|bump\w*)\b.{0,80}?\bv?\d+\.\d|v?\d+\.\d\S*(?: release)?$|version packages\b)/i;

/** Words that bring in a reason, in the commonest languages of commits. */
const REASON =
  /\b(?:because|since|so|otherwise|due to|in order to|instead of|rather than|in favou?r of|caus(?:e[sd]|ing)|(?:to|for) (?:avoid|prevent|keep|stop|allow|ensure|reduce|match|work around)|weil|damit|porque|para evitar|parce que|pour éviter|afin d)\b|ため|ので|因为|由于|避免|防止|以免|때문|위해|чтобы|потому что|так как/i;

/** A body of fewer new words only repeats the subject, or names a ticket. */
const FEWEST_WORDS = 6;
/** Where words are not spaced, two characters count as one. */
const WORD = /[\u3040-\u9fff]{2}|[a-z\u00c0-\u1fff\uac00-\ud7af]{2,}/g;

function saysMore({ subject, body }: Message): boolean {
  const said = subject.toLowerCase();
  const words = new Set(body.slice(0, 600).toLowerCase().match(WORD));
  return [...words].filter((word) => !said.includes(word)).length >= FEWEST_WORDS;
}

/** The message without its noise, or why the commit is left out. */
export function explanationOf({ author, message: text, changes }: LoggedCommit): Message | LeftOut {
  if (BOT.test(author)) return "bot";
  if (MERGE.test(text)) return "merge";
  if (changes.length > LIMITS.commitFiles) return "sweeping";
  const message = parseMessage(text);
  const { subject, body } = message;
  // What a revert quotes is the other commit's reason.
  const own = subject.replace(/^(?:Revert|Reapply) ".*"/, "");
  if (RELEASE.test(own.replace(PREFIX, ""))) return REASON.test(own) ? message : "release";
  return REASON.test(own) || saysMore(message) || REASON.test(body) ? message : "no explanation";
}
