// Decides which commits explain something, and so are worth indexing.
import { LIMITS } from "../../model/limits.ts";
import type { LoggedCommit } from "./log.ts";
import { type Message, parseMessage, proseOf } from "./message.ts";
import { givesReason } from "./reason.ts";

const BOT = /\[bot\]|[ _-]bot\b|^(?:bot|dependabot|renovate|github[ -]actions?|semantic-release)\b/i;
/** A merge that was squashed or rebased has one parent. */
const MERGE = /^Merge (?:(?:remote-tracking )?branch|pull request|tag|commit) /;
/** An emoji, and the type and scope of a conventional commit. */
const PREFIX = /^(?::\w+:|[^\w\s]{1,4})? ?(?:\w+(?:\([^()]{0,80}\))?!?: )?/;
const RELEASE =
  /^(?:(?:prepar\w+|released?|publish|version|bump\w*(?: \S+)? version):? (?:\S+ ){0,4}v?\d+\.\d+\b|v?\d+\.\d\S*(?: release)?$|version packages\b)/i;
const BUMP = /^bump.{0,80}?\bv?\d{1,4}\.\d+\b/i;

/** Far more than is kept, so that a secret which starts in the kept part is seen whole. */
const READ_CHARS = 16 * LIMITS.commitMessageChars;

/** A body of fewer new words only repeats the subject, or names a ticket. */
const FEWEST_WORDS = 6;
/** Where words are not spaced, two characters count as one. */
const WORD = /[\u3040-\u9fff]{2}|[a-z\u00c0-\u1fff\uac00-\ud7af]{2,}/g;

function saysMore({ subject, body }: Message): boolean {
  const said = subject.toLowerCase();
  const words = new Set<string>();
  for (const [word] of body.toLowerCase().matchAll(WORD)) {
    if (!said.includes(word) && words.add(word).size === FEWEST_WORDS) return true;
  }
  return false;
}

/** The message without its noise. Undefined if the commit is left out. */
export function explanationOf({ author, message: text, changes }: LoggedCommit): Message | undefined {
  if (BOT.test(author) || MERGE.test(text) || changes.length > LIMITS.commitFiles) return undefined;
  const message = parseMessage(text.slice(0, READ_CHARS));
  const { subject, body } = message;
  // What a revert quotes is the other commit's reason.
  const own = subject.replace(/^(?:Revert|Reapply) ".*"/, "");
  const bare = own.replace(PREFIX, "");
  if (givesReason(own)) return message;
  // A release or a bump is kept if it has a reason of its own. Those in a release's lists are other commits'.
  if ((RELEASE.test(bare) && !givesReason(proseOf(body))) || (BUMP.test(bare) && !givesReason(body))) return undefined;
  return saysMore(message) || givesReason(body) ? message : undefined;
}
