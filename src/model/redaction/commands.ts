import { readValue, valueEnd } from "./read-value.ts";
import type { Span } from "./spans.ts";
import { isPlaceholder } from "./values.ts";

const PROGRAM =
  /curl|mysql|mariadb|sshpass|redis-cli|mongo|login|sqlcmd|bcp|ipmitool|mosquitto|keychain|ssh-keygen|identified|password '|ldap|zip|7z|smbclient|passwd|sudo|-pass|securestring|pragma/i;

/**
 * Each matches up to where a password starts. The flag is found first and the program looked for behind it,
 * a bounded way, on the same command (which a backslash continues over lines).
 */
// biome-ignore format: one command a line
const PASSWORD_AHEAD: readonly RegExp[] = [
  / (?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])(?<=\bcurl\b(?:[^\n|;]|\\\r?\n){0,1000})\\?["']?[^\s:"']{0,100}:(?!\/\/)/g,
  / -p(?=\S)(?<=\b(?:mysql\w{0,10}|mariadb[\w-]{0,10}) (?:(?:[^\n|;&]|\\\r?\n){0,300} )?-p)/g,
  /\bsshpass -p ?/g,
  / -a (?<=\bredis-cli\b(?:[^\n|;&]|\\\r?\n){0,300})/g,
  / -p (?<=\b(?:mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|registry) login|\w{1,8}-keychain) (?:(?:[^\n|;&]|\\\r?\n){0,300} )?-p )/g,
  / -P ?(?<=\b(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub)\b(?:[^\n|;&]|\\\r?\n){0,300})/g,
  / -w ?(?<=\bldap[a-z]{3,8}\b(?:[^\n|;&]|\\\r?\n){0,300})/g,
  /\b(?:un)?zip(?: -\w{1,8}){0,4} -P ?|\b7za? [aextl] (?:[^\s|;&]{1,100} ){0,4}?-p(?=\S)/g,
  / (?:-U ?|--user[ =])(?<=\b(?:smbclient|rpcclient)\b[^\n|;&]{0,300})["']?[^\s%"']{1,100}%/g,
  /\bhtpasswd -(?=[a-zA-Z]{0,4}b)(?:[a-mo-zA-Z]{1,5} \S{1,200}|[a-zA-Z]{1,5}) \S{1,100} /g,
  / -[NP] (?<=\bssh-keygen\b[^\n|;&]{0,300})/g,
  /-pass(?:in|out|word)? ["']?pass:/g,
  /\bConvertTo-SecureString (?:-String )?(?=["'])|\bPRAGMA (?:re)?key ?= ?(?=["'])/gi,
  /\becho (?:-n )?(?=[^\s|]{1,130} ?\| ?(?:sudo -S|(?:sudo )?(?:ch)?passwd\b|[^\n|]{0,200}--password-stdin))(?:["']?\w{1,32}:(?=[^\n|]{1,130}\| ?(?:sudo )?chpasswd))?/g,
  /\bIDENTIFIED (?:WITH \w{1,40} )?BY (?!PASSWORD|RANDOM|VALUES)(?<=\b(?:(?:CREATE|ALTER) USER|GRANT)\b[^;]{0,300})/gi,
  /\b(?:WITH|ENCRYPTED|LOGIN) PASSWORD (?=')/gi,
];

/** Passwords that only the program or statement gives away: `curl -u`, `mysql -p`, `IDENTIFIED BY`. */
export function findCommandPasswords(text: string): Span[] {
  const spans: Span[] = [];
  if (!PROGRAM.test(text)) return spans;
  for (const ahead of PASSWORD_AHEAD) {
    ahead.lastIndex = 0;
    for (let match = ahead.exec(text); match; match = ahead.exec(text)) {
      // In `-u "name:pass word"` the quote opens before the name.
      const quote = match[0].search(/\\?["']/);
      const value = readValue(text, quote < 0 ? ahead.lastIndex : match.index + quote);
      if (!value || (!value.quoted && value.text.startsWith("-"))) continue;
      const start = Math.max(value.start, ahead.lastIndex);
      if (isPlaceholder(text.slice(start, value.end))) continue;
      ahead.lastIndex = valueEnd(text, value);
      spans.push({ start, end: ahead.lastIndex, kind: "password" });
    }
  }
  return spans;
}
