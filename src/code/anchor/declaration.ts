// Finds a declaration by its look, for a stop hook, which has no time to load a parser.
import type { Source } from "../source.ts";

const MOST_OCCURRENCES = 200;
const LINE_CHARS = 200;
const HEAD_CHARS = 1000;

const KEYWORD =
  /\b(function|def|fn|func|class|type|interface|enum|struct|trait|module|define)[ *]+(?:\([^()]*\) |self\.)?$/;
/** A variable's keyword, at the start of a line: an indented variable is a local one. */
const VARIABLE = /^(?:\w+ )*?(const|let|var|static) (?:mut )?$/;
const MODIFIERS = /^(?!\s*(?:return|await|new|else|throw|yield|if|while|for|switch|match)\b)[\w\s<>[\],.*&:?]*$/;
const PARAMETERS = /^(?:(?:: [^=\n]+)? ?= ?(?:async ?)?(?:function ?)?)?(?:<[^()]*>)?\(((?:[^()]|\([^()]*\))*)\)/;
const BODY = /^[^;(){}=\n]*\s*\{/;
const ASSIGNED = /^\s*(?::[^=\n]+)?=(?![=>])/;

export interface Declaration {
  /** Its name, after its keyword if that stands right before it. */
  lead: string;
  /** What follows the name. */
  rest: string;
}

function declares(before: string, name: string, rest: string): boolean {
  if (KEYWORD.test(before) || VARIABLE.test(before)) return true;
  if (!MODIFIERS.test(before) || before.endsWith(".")) return false;
  const list = rest.startsWith("(") && PARAMETERS.exec(rest)?.[0];
  return list ? BODY.test(rest.slice(list.length)) : ASSIGNED.test(rest) && (!before || !/[a-z]/.test(name));
}

export function declarationIn({ withoutStrings: code }: Source, name: string): Declaration | undefined {
  let at = code.indexOf(name);
  for (let seen = 0; at >= 0 && seen < MOST_OCCURRENCES; at = code.indexOf(name, at + 1), seen++) {
    const before = code.slice(Math.max(code.lastIndexOf("\n", at) + 1, at - LINE_CHARS), at);
    const rest = code.slice(at + name.length, at + HEAD_CHARS);
    if (/[\w$]/.test(`${before.slice(-1)}${rest.slice(0, 1)}`) || !declares(before, name, rest)) continue;
    return { lead: `${/\b(?:function|def|fn|func) $/.exec(before)?.[0] ?? ""}${name}`, rest };
  }
  return undefined;
}

/** The names in its parameter list, and what closes the list. Undefined if it has none. */
export function parametersOf({
  rest,
}: Declaration): { names: string[]; end: string; mayGainComma: boolean } | undefined {
  const [head, list] = PARAMETERS.exec(rest) ?? [];
  if (head === undefined || list === undefined) return undefined;
  const names = list.split(",").flatMap((part) => part.split(/[:=]/, 1)[0]?.match(/[A-Za-z_]\w*/g) ?? []);
  // What comes next tells the declaration from a call.
  const end = `)${/^ ?(?:[{:]|=>|->)/.exec(rest.slice(head.length))?.[0] ?? ""}`;
  return { names, end, mayGainComma: /[^,\s]\s*$/.test(list) };
}
