// Reads PowerShell far enough to tell commands from text. Operators have no precedence here, and a keyword is a command
// whose arguments are brackets. Tree-sitter's grammar would not do: it refuses `git checkout -- a` and `./gradlew test`.

type Shape =
  /** A word, a string, a number or an operator. A parameter's value may follow a colon, as a term of its own. */
  | { kind: "text" | "parameter" | "operator" | "type" | "variable" | "splat"; value: string }
  /** A string or a word with variables in it; the items that commas part. */
  | { kind: "joined" | "list"; parts: Term[] }
  /** `(…)`, `$(…)` or `@(…)`; `{…}`; `@{…}`. */
  | { kind: "group" | "block" | "table"; body: Stage[] }
  /** A property, a method with its arguments, or an index, whose name is `[`. */
  | { kind: "member"; owner: Term; name: string; args?: Term };

export type Term = Shape & { typed: string };

/** One command or expression of a pipeline. */
export interface Stage {
  /** What stands before it: `&&`, `||`, `|`, `&` or `;`. A new line, and the start, count as `;`. */
  after: string;
  kind: "command" | "keyword" | "expression";
  terms: Term[];
  /** The variable or key that gets the output of the pipeline that starts here, by `=`, `+=`, `in` or the like. */
  assigns?: { target: Term; operator: string };
  redirections: { operator: string; target: Term }[];
}

const MOST_NESTING = 100;
const SPACE = /(?:[^\S\n]|`\n|<#.*?(?:#>|$)|#[^\n]*)+/sy;
const SEPARATOR = /&&|\|\||[;|&\n]/y;
const STAGE_END = /[;|&\n)}]|$/y;
const KEYWORD =
  /(?:if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|trap|function|filter|param|begin|process|end)(?=[\s({[])/iy;
/** What makes a function take the common parameters. It may share a line with `param`. */
const BINDING = /\[CmdletBinding\([^()]*\)\]/iy;
const PASSES_ON = /(?:return|throw|exit)(?![^\s;(})])/iy;
const STARTS_EXPRESSION = /[$@"'({[,!+-]|\d[\d.]*(?:[kmgt]b)?(?![\w\\/.])/iy;
const ASSIGNMENT = /[-+*/%]?=|\?\?=|in(?=[\s$@(])/iy;
const OPERATOR = /-[a-z]+|\+\+|--|\.\.|[^\w$@"'({[]/iy;
const REDIRECTION = /[\d*]?>>?(?:&\d)?/y;
const PARAMETER = /-[a-z][\w-]*(?::|(?![^\s;|&(){}]))/iy;
const VARIABLE = /\$(?:\{[^}]*\}?|(?:\w+:(?!:))?[\p{L}\d_]+|[?$^])/uy;
const MEMBER = /(?:\??\.|::)(?:\w+|(?=[$"']))/y;
const HERE_STRING = /@["'][^\S\n]*\n/y;
/** Each is what a kind of text holds up to its end, or up to a character with a meaning. */
const IN_WORD = /[^\s;|&(){},"'$`]+/y;
const IN_STRING = /[^"$`]+/y;
const IN_HERE_STRING = /(?:[^\n$`]|\n(?!"@))+/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", 0: "" };

class Parser {
  isFaulty = false;
  readonly #text: string;
  #at = 0;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
  }

  #sees(pattern: RegExp | string): string | undefined {
    if (typeof pattern === "string") return this.#text.startsWith(pattern, this.#at) ? pattern : undefined;
    pattern.lastIndex = this.#at;
    return pattern.exec(this.#text)?.[0];
  }

  #take(pattern: RegExp | string): string | undefined {
    const found = this.#sees(pattern);
    this.#at += found?.length ?? 0;
    return found;
  }

  #fail(): void {
    this.isFaulty = true;
    this.#at = this.#text.length;
  }

  #close(mark: RegExp | string): void {
    if (!this.#take(mark)) this.#fail();
  }

  #term(start: number, shape: Shape): Term {
    return { ...shape, typed: this.#text.slice(start, this.#at) };
  }

  #skipLines(): void {
    while (this.#take(SPACE) ?? this.#take("\n"));
  }

  /** Goes on to a later line only if that starts with the pattern. */
  #continues(pattern: RegExp): boolean {
    const start = this.#at;
    this.#skipLines();
    if (this.#sees(pattern)) return true;
    this.#at = start;
    return false;
  }

  #isAtEnd(closer?: string): boolean {
    this.#take(SPACE);
    return this.#sees(STAGE_END) !== undefined || (closer === "]" && !!this.#sees(closer));
  }

  stages(closer?: string, hasKeys = false): Stage[] {
    const stages: Stage[] = [];
    if (++this.#depth > MOST_NESTING) this.#fail();
    for (let after = ";"; ; ) {
      this.#skipLines();
      if (closer ? this.#take(closer) : this.#at === this.#text.length) break;
      if (this.#sees(/[)}]|$/y) !== undefined) this.#fail();
      if (this.isFaulty) break;
      if (this.#take(";")) continue;
      const start = this.#at;
      stages.push(this.#stage(after, closer, hasKeys && after === ";"));
      this.#continues(/\|/y);
      after = this.#take(SEPARATOR)?.replace("\n", ";") ?? ";";
      if (this.#at === start) this.#fail();
    }
    this.#depth--;
    return stages;
  }

  #stage(after: string, closer: string | undefined, hasKey: boolean): Stage {
    const stage: Stage = { after, kind: "expression", terms: [], redirections: [] };
    if (hasKey) this.#expression(stage, closer);
    while (!this.#isAtEnd(closer) || this.#sees(/&(?!&)/y)) {
      if (this.#take(PASSES_ON) ?? this.#take(BINDING)) continue;
      // After a pipe, `foreach` is the cmdlet.
      if (after !== "|" && this.#sees(KEYWORD)) this.#keyword(stage);
      else if (this.#take(/&|\.(?=[\s"'${(])/y) || !(closer === "]" || this.#sees(STARTS_EXPRESSION)))
        this.#command(stage);
      else if (this.#expression(stage, closer)) continue;
      break;
    }
    return stage;
  }

  #keyword(stage: Stage): void {
    const [start, value = ""] = [this.#at, this.#take(KEYWORD)?.toLowerCase()];
    stage.kind = "keyword";
    stage.terms.push(this.#term(start, { kind: "text", value }));
    if (/^(?:if|for|while|until)$/.test(value) && !this.#continues(/\(/y)) this.#fail();
    while (this.#continues(/[({]/y) || !this.#isAtEnd()) {
      const term = this.#sees(/[({]/y) ? this.#primary() : this.#argument();
      stage.terms.push(term);
      if (term.kind === "block" || value === "param") return;
    }
  }

  #redirection(stage: Stage): boolean {
    // PowerShell has no `<`, and continues no line with a backslash.
    if (this.#sees(/<|\\\n/y)) this.#fail();
    const operator = this.#take(REDIRECTION);
    if (operator && !operator.includes("&") && !this.#isAtEnd())
      stage.redirections.push({ operator, target: this.#argument() });
    return operator !== undefined || this.isFaulty;
  }

  #command(stage: Stage): void {
    stage.kind = "command";
    while (!this.#isAtEnd()) {
      if (this.#redirection(stage)) continue;
      const start = this.#at;
      const parameter = this.#take(PARAMETER);
      if (parameter) stage.terms.push(this.#term(start, { kind: "parameter", value: parameter }));
      else if (this.#take(/--%(?=\s)/y)) {
        for (const typed of this.#take(/[^|\n]*/y)?.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [])
          stage.terms.push({ kind: "text", value: typed.replaceAll('"', ""), typed });
      } else {
        const parts = [this.#argument()];
        while (!this.#isAtEnd() && this.#take(",")) {
          this.#skipLines();
          parts.push(this.#argument());
        }
        const typed = parts.map((part) => part.typed).join();
        stage.terms.push(...(parts.length > 1 ? [{ kind: "list" as const, parts, typed }] : parts));
      }
    }
  }

  /** True if it ends at an assignment, whose value is still to be read. */
  #expression(stage: Stage, closer: string | undefined): boolean {
    while (!this.#isAtEnd(closer)) {
      const [start, target] = [this.#at, stage.terms.at(-1)];
      const operator = target && this.#take(ASSIGNMENT);
      if (target && operator) {
        Object.assign(stage, { terms: [], assigns: { target, operator } });
        this.#skipLines();
        return true;
      }
      if (this.#redirection(stage)) continue;
      const value = this.#take(OPERATOR)?.toLowerCase();
      stage.terms.push(value ? this.#term(start, { kind: "operator", value }) : this.#members(this.#primary()));
      if (value && value !== "++" && value !== "--") this.#skipLines();
    }
    return false;
  }

  #primary(): Term {
    const start = this.#at;
    const done = (shape: Shape): Term => this.#term(start, shape);
    if (this.#take(/[$@]?\(/y)) return done({ kind: "group", body: this.stages(")") });
    if (this.#take("{")) return done({ kind: "block", body: this.stages("}") });
    if (this.#take("@{")) return done({ kind: "table", body: this.stages("}", true) });
    if (this.#take("[")) {
      for (let open = 1; open > 0 && !this.isFaulty; ) {
        this.#take(/(?:[^[\]"']|"[^"]*"?|'[^']*'?)+/y);
        if (this.#take("[")) open++;
        else if (open-- > 0) this.#close("]");
      }
      return done({ kind: "type", value: this.#text.slice(start + 1, this.#at - 1).toLowerCase() });
    }
    const here = this.#take(HERE_STRING)?.[1];
    if (here) {
      // The opening's own line break ends an empty one.
      if (this.#take(`${here}@`)) return done({ kind: "text", value: "" });
      const value = here === "'" ? (this.#take(/(?:[^\n]|\n(?!'@))+/y) ?? "") : undefined;
      const parts = value === undefined ? this.#parts(IN_HERE_STRING) : [];
      this.#close(`\n${here}@`);
      return done(value === undefined ? { kind: "joined", parts } : { kind: "text", value });
    }
    if (this.#take("'")) {
      const value = this.#take(/(?:[^']+|'')*/y)?.replaceAll("''", "'") ?? "";
      this.#close("'");
      return done({ kind: "text", value });
    }
    if (this.#take('"')) {
      const parts = this.#parts(IN_STRING);
      this.#close('"');
      return this.#joined(start, parts);
    }
    const name = this.#take(VARIABLE) ?? this.#take(/@\w+/y);
    if (!name) return done({ kind: "text", value: this.#take(/\w[\w-]*|./sy) ?? "" });
    const value = name.toLowerCase().replace(/^.\{?(?:(?:script|global|local|using):)?|\}$/g, "");
    return done({ kind: name.startsWith("@") ? "splat" : "variable", value });
  }

  #members(first: Term): Term {
    const start = this.#at - first.typed.length;
    for (let owner = first; ; ) {
      const from = this.#at;
      const name = this.#take(MEMBER)?.replace(/^\W+/, "") ?? (owner.kind === "type" ? undefined : this.#take("["));
      if (name === undefined) return owner;
      const hasArgs = name === "" || this.#sees(/[({]/y);
      const index = name === "[" ? this.#term(from, { kind: "group", body: this.stages("]") }) : undefined;
      const args = index ?? (hasArgs && name !== "[" ? this.#primary() : undefined);
      owner = this.#term(start, { kind: "member", owner, name: name.toLowerCase(), ...(args && { args }) });
    }
  }

  #parts(plain: RegExp): Term[] {
    const parts: Term[] = [];
    for (;;) {
      const start = this.#at;
      if (this.#sees("$(") || this.#sees(VARIABLE) || (plain === IN_WORD && this.#sees(/["']/y))) {
        parts.push(this.#primary());
        continue;
      }
      const escaped = plain === IN_WORD && this.#sees(/`\n/y) ? undefined : this.#take(/`.?/sy)?.slice(1);
      const quote = plain === IN_STRING && escaped === undefined ? this.#take('""')?.[0] : undefined;
      const value = ESCAPES[escaped ?? ""] ?? escaped ?? quote ?? this.#take(plain) ?? this.#take("$");
      if (value === undefined) return parts;
      parts.push(this.#term(start, { kind: "text", value }));
    }
  }

  #joined(start: number, parts: Term[]): Term {
    const texts = parts.flatMap((part) => (part.kind === "text" ? part.value : []));
    const isText = texts.length === parts.length;
    return this.#term(start, isText ? { kind: "text", value: texts.join("") } : { kind: "joined", parts });
  }

  #argument(): Term {
    const start = this.#at;
    if (this.#sees(/["'({]|[$@]\(|@\{|@\w+(?![^\s;|&)}])/y) || this.#sees(HERE_STRING))
      return this.#members(this.#primary());
    if (this.#sees(VARIABLE)) {
      const term = this.#members(this.#primary());
      if (term.kind === "member" || this.#sees(/[\s;|&(){},]|$/y) !== undefined) return term;
      this.#at = start;
    }
    const parts = this.#parts(IN_WORD);
    return parts.length > 0 ? this.#joined(start, parts) : this.#primary();
  }
}

/** Undefined for a text that PowerShell would surely refuse, such as one with Bash's here-documents or loops. */
export function parsePowerShell(text: string): Stage[] | undefined {
  const parser = new Parser(text.replaceAll("\r\n", "\n"));
  const stages = parser.stages();
  return parser.isFaulty ? undefined : stages;
}

/** The terms and statements that stand directly inside a term. */
export function inside(term: Term): { terms: Term[]; stages: Stage[] } {
  if (term.kind === "member") {
    const terms: Term[] = [];
    let link: Term = term;
    for (; link.kind === "member"; link = link.owner) if (link.args) terms.push(link.args);
    return { terms: [link, ...terms.reverse()], stages: [] };
  }
  return { terms: "parts" in term ? term.parts : [], stages: "body" in term ? term.body : [] };
}
