// Whether a shell command brings in text that other people wrote: a web page, an issue, a review, a package's page.
import type { ShellName } from "../../model/hook-event.ts";
import { powershellCalls } from "../../model/powershell/calls.ts";
import { isAssignment, isFlag, programOf, type ShellCall, shellCalls } from "../../model/shell.ts";

const COMMAND_CHARS = 20_000;
const MOST_NESTING = 3;
const WRAPPER_WORDS = 30;

const WEB_CLIENT =
  /^(?:curl|curlie|wget2?|https?|xhs?|aria2c|lynx|w3m|e?links|yt-dlp|iwr|irm|invoke-(?:webrequest|restmethod))$/;
/**
 * Tools for code hosts and issue trackers. All that they print is other people's, unless they only act or give a
 * status.
 */
const TRACKER = /^(?:gh|glab|hub|tea|jira|acli|linear|sentry-cli)$/;
const ONLY_ACTS =
  /^(?:auth|config|alias|completion|help|version|secret|variable|create|edit|merge|close|reopen|ready|comment|note|review|delete|upload|rerun|cancel|checks|watch|fork|sync|set-default)$/;
const READS_REMOTE =
  /^(?:(?:npm|pnpm|yarn|bun) (?:view|info|show|search)|cargo (?:search|info)|gem search|az (?:boards|repos))\b/;
const INTERPRETER = /^(?:py|python[\d.]*|node|deno|bun|ruby|perl|php|pwsh|powershell)$/;
const REQUEST =
  /\b(?:fetch|urlopen|requests|httpx|axios|https?\.get|open-uri|URI\.open|Net::HTTP|LWP|file_get_contents|Invoke-\w+|iwr|irm|curl)\b/;
/** .NET's own clients, which PowerShell can call. */
const WEB_CLASS = /\bNet\.(?:WebClient|(?:Http)?WebRequest|Http\.HttpClient)\b/i;
const SHELL = /^(?:(?:ba|z|da|fi)?sh|eval|cmd|iex|invoke-expression)$/;
/** Words and programs after which the real program comes. */
const WRAPPER =
  /^(?:if|then|else|elif|do|while|until|[{!&]|time|env|sudo|exec|nice|nohup|g?timeout|xargs|watch|npx|bunx|uvx|uv|poetry|docker|kubectl|ssh|cmd|wsl)$/;
const UNMISTAKABLE = /^(?:curl|wget|gh|glab)$/;
/** Program names that, after a wrapper, more often mean a container, a package or a test. */
const ORDINARY_WORD = /^(?:https?|links|hub|tea|linear)$/;
/** Finds a download that `shellCalls` would miss: in a here-document, after an odd quote, or past the limit. */
const DOWNLOAD_LINE = /(?:^|[(\\])[ \t]{0,40}((?:curl|wget) .{1,500})/gm;
const NAMES_PROGRAMS = /^(?:echo|printf|which|type|man|[ep]?grep|rg|ls|git|brew)$/;

const ADDRESS = /\b(?:https?|ftp|ssh|git):\/\/(?:[^\s/@"']*@)?([^\s/"'?#]*)|^\w+@([\w.-]+):/gi;
/** This machine, and a name without a dot, such as a container's. */
const LOCAL_HOST =
  /^(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|[a-z][\w-]*|[\w.-]+\.localhost|host\.docker\.internal|)(?::[\w${}]+)?$/i;

const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/s, "$2");
const hostsIn = (text: string): string[] => [...text.matchAll(ADDRESS)].map(([, host, other]) => host ?? other ?? "");
const namesRemote = (text: string): boolean => hostsIn(text).some((host) => !LOCAL_HOST.test(host));

/** An address that cannot be seen, as in a variable or a file, may be anywhere. */
function asksRemote(args: string[]): boolean {
  if (args.every(isFlag) && args.some((arg) => /^(?:--version|--help|-V|-h)$/.test(arg))) return false;
  const addresses = args.filter((arg) => /^(?:--url=)?\w+:\/\//.test(arg));
  if (addresses.length > 0) return addresses.some(namesRemote);
  return !args.some((arg) => /^(?:(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::\S*?)?|:\d+)(?:\/|$)/.test(arg));
}

function callFetches([first = "", ...args]: string[], whole: string, depth: number): boolean {
  const program = programOf([first]).toLowerCase();
  const verbs = args.filter((arg) => !isFlag(arg));
  if (WEB_CLIENT.test(program)) return asksRemote(args);
  if (TRACKER.test(program))
    return verbs[0] === "api" || (verbs.length > 0 && !verbs.slice(0, 2).some((verb) => ONLY_ACTS.test(verb)));
  if (READS_REMOTE.test([program, ...verbs].join(" "))) return true;
  if (program === "git") return verbs.includes("clone") && args.some(namesRemote);
  if (INTERPRETER.test(program)) return REQUEST.test(whole) && namesRemote(whole);
  return SHELL.test(program) && verbs.some((script) => scriptFetches(script, depth + 1));
}

/** Where among a call's words a program may be named. A wrapper's options are not known, and nor is every wrapper. */
function programsAt(words: string[]): number[] {
  const first = [...words.slice(0, WRAPPER_WORDS).keys()];
  if (WRAPPER.test(programOf(words)))
    return first.filter((at) => !ORDINARY_WORD.test(programOf(words.slice(at))) || words.slice(at).some(namesRemote));
  const isOnlyNamed = (at: number): boolean =>
    NAMES_PROGRAMS.test(programOf(words)) || words.slice(0, at).some((word) => /^(?:install|add)$/.test(word));
  return first.filter(
    (at) => at === 0 || (UNMISTAKABLE.test(words[at] ?? "") && at < words.length - 1 && !isOnlyNamed(at)),
  );
}

function substitutionsIn(word: string): string[] {
  const [, bracketed, ticked] = (!word.startsWith("'") && /\$\((.*?)(?:\)[^)]*)?$|(?<!\\)`(.*)/s.exec(word)) || [];
  return [bracketed ?? ticked ?? []].flat();
}

function scriptFetches(command: string, depth: number): boolean {
  if (depth > MOST_NESTING) return false;
  // A process substitution runs a command, and is no redirection.
  const text = command.slice(0, COMMAND_CHARS).replaceAll("<(", ";(");
  return callsFetch(shellCalls(text), text, depth);
}

function callsFetch(calls: ShellCall[], text: string, depth: number): boolean {
  return calls.some(({ words: typed }) => {
    if (typed.flatMap(substitutionsIn).some((inner) => scriptFetches(inner, depth + 1))) return true;
    const start = typed.findIndex((word) => !isAssignment(word));
    const words = start < 0 ? [] : typed.slice(start).map(unquoted);
    return programsAt(words).some((at) => callFetches(words.slice(at), text, depth));
  });
}

export function fetchesText(command: string, shell?: ShellName): boolean {
  const calls = shell && powershellCalls(command.slice(0, COMMAND_CHARS));
  if (calls) return callsFetch(calls, command, 0) || (WEB_CLASS.test(command) && namesRemote(command));
  const downloads = [...command.replaceAll("\\\n", " ").matchAll(DOWNLOAD_LINE)].map(([, line = ""]) => line);
  return [command, ...downloads.filter(namesRemote)].some((script) => scriptFetches(script, 0));
}
