// Tells when the words before a value say that it is an id, and so no secret.
import { wordsOf } from "./secret-names.ts";

const IDENTIFIER =
  /(?:^| )(?:ids?|identifier|[ugko]?u?id|s?sid|cid|sha|md|h|commit|hash(?:es)?|digest|checksum|sum|fingerprint|thumbprint|e ?tag(?: w)?|integrity|ref|rev|revision|version|tag|branch|build|release|file|folder|bucket|project|path|name|nonce|salt|cursor|public(?: key)?|pub(?: ?key)?|boundary|address|trace|request|run|job|ticket|issue|error|port|host|user|username|email)(?: \d+)?(?: is| was)?$/;
/** The text ends in the value's own name, and not in the argument before it. */
const OWN_NAME = /\w(?:[^\w,/\n]{0,12}|\/")$/;
const EARLIER_ARGUMENT = /[a-z]_[a-z]+ ["']?$/;
/** "The password for that user is" still leads to a password. */
const QUALIFIER = /^\W*(?:for|of|on|to)\b[^,;.]*(?:\bis|\bwas|:)\W{0,400}$/;

export const isIdentified = (lead: string): boolean =>
  OWN_NAME.test(lead) && !EARLIER_ARGUMENT.test(lead) && IDENTIFIER.test(wordsOf(lead)) && !QUALIFIER.test(lead);
