// Gives a PowerShell text as the calls that Bash would make for the same work, so that one reader serves both. What
// only looks or moves about takes a Unix program's name. All else stays fit to be typed into PowerShell again.
import type { ShellName } from "../hook-event.ts";
import { isFlag, type ShellCall, shellCalls, slashedIfPath } from "../shell.ts";
import { cmdletOf, isCmdlet } from "./aliases.ts";
import { inside, parsePowerShell, type Stage, type Term } from "./parse.ts";

const AS_PROGRAMS: [cmdlet: RegExp, program: string][] = [
  [/^set-location$/, "cd"],
  [/^push-location$/, "pushd"],
  [/^pop-location$/, "popd"],
  [/^(?:get-content|select-object|out-(?:string|host))$/, "cat"],
  [/^tee-object$/, "tee"],
  [/^(?:select-string|where-object|findstr(?:\.exe)?)$/, "grep"],
  [
    /^(?:get|test|format|measure|sort|write|convert\w+|resolve|join|split|foreach)-\w+$|^(?:out-null|start-sleep|where\.exe)$/,
    "ls",
  ],
];
/** How PowerShell's older version, which has no `&&`, goes on after a success, and stops after a failure. */
const IF_WORKED = /^\(\s*(?:\$\?|\$LASTEXITCODE -eq 0)\s*\)$/i;
const IF_FAILED = /^\(\s*(?:(?:-not |!)\$\?|\$LASTEXITCODE(?: -ne 0)?)\s*\)$/i;
const ERROR_ACTION = /^-(?:erroraction|ea):?$/i;
const MOST_TEXTS = 20;

/** The plain texts that each variable was last set to. */
type Texts = Map<string, string[]>;

/** Of what an operator other than the comma makes, nothing is known. */
const textsIn = (terms: Term[], texts: Texts): string[] =>
  terms.some((term) => term.kind === "operator" && term.value !== ",")
    ? []
    : terms.flatMap((term) => textsOf(term, texts)).slice(0, MOST_TEXTS);

function textsOf(term: Term, texts: Texts): string[] {
  if (term.kind === "text") return [term.value];
  if (term.kind === "variable") return texts.get(term.value) ?? [];
  const items =
    term.kind === "group" ? term.body.flatMap((stage) => (stage.kind === "expression" ? stage.terms : [])) : [];
  return textsIn(term.kind === "list" ? term.parts : items, texts);
}

function wordsOf([first, ...args]: Term[], texts: Texts): string[] {
  const [path = first?.typed ?? ""] = first ? textsOf(first, texts) : [];
  const name = cmdletOf(path);
  const program =
    isCmdlet(name) || /^(?:findstr|where)/.test(name) ? AS_PROGRAMS.find(([one]) => one.test(name))?.[1] : "";
  if (!program) {
    const called = /^[^\s$]*$/.test(path) ? [slashedIfPath(path)] : ["&", first?.typed ?? ""];
    return [...called, ...args.map(({ typed }) => slashedIfPath(typed))];
  }
  const operands = args.flatMap((term, at) => {
    if (ERROR_ACTION.test(args[at - 1]?.typed ?? "")) return [];
    const known = textsOf(term, texts).map((text) => `'${slashedIfPath(text)}'`);
    return known.length > 0 ? known : isFlag(term.typed) ? [] : term.typed;
  });
  return [program, ...operands];
}

function callsInside(terms: Term[], texts: Texts): ShellCall[] {
  return terms.flatMap((term) => {
    const parts = inside(term);
    const calls = [...callsInside(parts.terms, texts), ...callsOf(parts.stages, texts)];
    // A block may run later, often or never, as a branch does.
    const isBranch = term.kind === "block" && calls.some(({ words }) => !/^(?:ls|cat|grep)$/.test(words[0] ?? ""));
    return isBranch ? [{ words: ["if"], after: ";", isRedirected: false, targets: [] }, ...calls] : calls;
  });
}

function callsOf(stages: Stage[], texts: Texts, start = ";"): ShellCall[] {
  let joint: string | undefined = start;
  return stages.flatMap(({ kind, terms, assigns, redirections, after: typed }) => {
    const after = joint ?? typed;
    joint = undefined;
    const [first, test, block] = terms;
    if (kind === "keyword" && first?.typed.toLowerCase() === "if" && block?.kind === "block") {
      if (IF_WORKED.test(test?.typed ?? "")) return callsOf(block.body, texts, "&&");
      if (IF_FAILED.test(test?.typed ?? "") && /^\{\s*exit\b/i.test(block.typed)) {
        joint = "&&";
        return [];
      }
    }
    const targets = redirections.map(({ target }) => slashedIfPath(target.typed));
    const isRedirected = !!assigns || redirections.some(({ operator }) => /^[1*]?>/.test(operator));
    const call = (words: string[]): ShellCall => ({ words, after, isRedirected, targets });
    const inner = callsInside(terms, texts);
    const words = kind === "command" ? wordsOf(terms, texts) : [];
    const target = assigns?.target;
    if (target?.kind === "variable") {
      texts.set(target.value, kind === "expression" && assigns?.operator !== "+=" ? textsIn(terms, texts) : []);
      const setting = `${target.typed}${assigns?.operator}${terms.map((term) => term.typed).join(" ")}`;
      if (target.value.startsWith("env:"))
        return [...inner, ...(words.length > 0 ? [call(words)] : []), { ...call([setting]), isRedirected: false }];
    }
    if (kind === "keyword") return [call(["if"]), ...inner];
    if (kind === "expression") return inner;
    // What a filter's block runs is part of the filter.
    return after === "|" ? [call(words), ...inner.map((one) => ({ ...one, after }))] : [...inner, call(words)];
  });
}

/** Undefined if the text is not PowerShell. */
export function powershellCalls(text: string): ShellCall[] | undefined {
  const stages = parsePowerShell(text);
  return stages && callsOf(stages, new Map());
}

export const callsIn = (text: string, shell: ShellName): ShellCall[] =>
  (shell && powershellCalls(text)) ?? shellCalls(text);
