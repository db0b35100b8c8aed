// A file's code without its comments, and the regions of it that anchors are compared with.

import { memoize } from "../model/memoize.ts";
import { codeFingerprint } from "../store/index.ts";
import { TokenStream } from "./sketch.ts";
import { guessComments, guessStrings, STRINGS } from "./syntax/guess.ts";
import type { Definition, Outline, Span } from "./syntax/outline.ts";
import { canonicalValue, shapeOf, tokensOf } from "./tokens.ts";

function blank(text: string, spans: Span[]): string {
  let code = "";
  for (const [start, end] of spans) {
    if (start < code.length) continue;
    code +=
      text.slice(code.length, start) + text.slice(start, end).replace(/[^\n]+/g, (line) => " ".repeat(line.length));
  }
  return code + text.slice(code.length);
}

/** A stretch of a file without its comments: one definition, or all of it. Its tokens are cached. */
export class Region {
  readonly code: string;
  readonly definition: Definition | undefined;
  readonly #offset: number;
  #tokens: string[] | undefined;
  #stream: TokenStream | undefined;

  constructor(fileCode: string, definition?: Definition) {
    this.code = definition ? fileCode.slice(...definition.span) : fileCode;
    this.definition = definition;
    this.#offset = definition?.span[0] ?? 0;
  }

  get tokens(): string[] {
    this.#tokens ??= tokensOf(this.code);
    return this.#tokens;
  }

  get stream(): TokenStream {
    this.#stream ??= new TokenStream(this.code);
    return this.#stream;
  }

  /** The declaration up to its body. */
  get head(): string {
    return this.code.slice(0, (this.definition?.headEnd ?? 0) - this.#offset);
  }

  get value(): string | undefined {
    const span = this.definition?.value;
    return span && this.code.slice(span[0] - this.#offset, span[1] - this.#offset).trim();
  }

  /** A hash, because a value that the memory does not quote may be a secret. */
  get valueHash(): string | undefined {
    return this.value === undefined ? undefined : codeFingerprint(canonicalValue(this.value));
  }

  /** Lets a hook see without a parser that the declaration is as it was: its token count and their hash. */
  get headFingerprint(): string {
    // A class takes its parameters from a constructor, somewhere in its body.
    return headFingerprintOf(this.definition?.kind !== "function" && this.definition?.params ? this.code : this.head);
  }
}

/** Unlike `shapeOf`, the fingerprint covers brackets and strings, except for what formatters add and remove. */
export function headFingerprintOf(head: string): string {
  const strings = (head.match(new RegExp(`${STRINGS}|\`[^\`]*\``, "g")) ?? []).map(canonicalValue);
  const tokens = tokensOf(head)
    .join(" ")
    .replace(/ ,(?= [)\]}>])/g, "")
    .replace(/\( (\S+) \)(?= = >)/g, "$1");
  return `${shapeOf(head).length}:${codeFingerprint([tokens, ...strings].join("\n"))}`;
}

/** A file's code. It has definitions only if it was parsed. */
export class Source {
  readonly path: string;
  readonly whole: Region;
  readonly outline: Outline | undefined;
  #withoutStrings: string | undefined;

  constructor(path: string, text: string, outline?: Outline) {
    this.path = path;
    this.outline = outline;
    this.whole = new Region(blank(text, outline?.comments ?? guessComments(path, text)));
  }

  /** The code with its strings blanked too, so that nothing in one passes for a declaration or a brace. */
  get withoutStrings(): string {
    const { code } = this.whole;
    this.#withoutStrings ??= blank(code, guessStrings(this.path, code));
    return this.#withoutStrings;
  }

  readonly regionOf = memoize((definition: Definition) => new Region(this.whole.code, definition));
}

export const qualifiedName = ({ containers, name }: Definition): string => [...containers, name].join(".");

export const nameOf = (symbol: string): string => symbol.slice(symbol.lastIndexOf(".") + 1);
