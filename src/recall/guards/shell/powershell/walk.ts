// Walks a PowerShell text in the order in which it would run. Every branch is taken, as for Bash, to whose walk it hands
// each program that starts.
import { LIMITS } from "../../../../model/limits.ts";
import { cmdletOf, isCmdlet } from "../../../../model/powershell/aliases.ts";
import { parsePowerShell, type Stage, type Term } from "../../../../model/powershell/parse.ts";
import { isAssignment, slashedIfPath, withSlashes } from "../../../../model/shell.ts";
import type { Files } from "../files.ts";
import { type Stream, UNKNOWN, UNKNOWN_STREAM, WILD } from "../text.ts";
import { CMDLETS, METHODS, type Session } from "./cmdlets.ts";
import { bind } from "./parameters.ts";
import {
  type Argument,
  derived,
  joined,
  linesIn,
  listOf,
  memberOf,
  NO_VALUE,
  someOf,
  streamOf,
  UNKNOWN_VALUE,
  type Value,
} from "./values.ts";

export interface Host {
  files: Files;
  /** Starts a program. */
  run(words: string[], stdin: Stream, cwd: string | undefined): Stream;
  /** Only lists a command among those that run. */
  note(words: string[], cwd: string | undefined): void;
}

/** These mean a cmdlet in some versions of PowerShell and a program in others. The arguments tell which. */
const ALSO_PROGRAMS = /^(?:rm|cp|mv|ls|cat|tee|sort)$/;
const CONSTANTS = new Map([
  ["null", []],
  ["true", ["True"]],
  ["false", ["False"]],
  ["home", ["~"]],
  ["env:userprofile", ["~"]],
]);

const bodyOf = (term: Term | undefined): Stage[] => (term && "body" in term ? term.body : []);
const nameOf = (term: Term | undefined): string => (term && "value" in term ? term.value.toLowerCase() : "");

class PowerShell implements Session {
  readonly folders: (string | undefined)[] = [];
  cwd: string | undefined;
  readonly #host: Host;
  /** The process's own folder, which `Set-Location` does not change, and from which .NET reads paths. */
  readonly #start: string | undefined;
  readonly #variables = new Map<string, Value>();
  readonly #functions = new Map<string, Term[]>();

  constructor(host: Host, cwd: string | undefined) {
    this.#host = host;
    this.#start = cwd;
    this.cwd = cwd;
  }

  get #budget() {
    return this.#host.files.budget;
  }

  run(words: string[], input?: Value, cwd = this.cwd): Value {
    return linesIn(this.#budget, this.#host.run(words, input ? streamOf(input) : UNKNOWN_STREAM, cwd));
  }

  read(text: string): Value {
    return this.#budget.parsing(text, () => this.walk(parsePowerShell(text) ?? []));
  }

  /** Gives all that the statements put out. */
  walk(stages: Stage[]): Value {
    const outputs: Value[] = [];
    let assigns: Stage["assigns"];
    let piped: Value | undefined;
    for (const [at, stage] of stages.entries()) {
      this.#budget.spend(1);
      assigns ??= stage.assigns;
      piped = this.#redirected(
        stage,
        this.#budget.nested(() => this.#stage(stage, piped)),
      );
      if (stages[at + 1]?.after === "|") continue;
      if (assigns) this.#assign(assigns, piped);
      else outputs.push(piped);
      [assigns, piped] = [undefined, undefined];
    }
    return listOf(this.#budget, outputs);
  }

  #variable(name: string): Value {
    const known = name === "pwd" ? [this.cwd ?? UNKNOWN] : CONSTANTS.get(name);
    return known ? () => known : (this.#variables.get(name === "psitem" ? "_" : name) ?? UNKNOWN_VALUE);
  }

  #assign({ target, operator }: NonNullable<Stage["assigns"]>, value: Value): void {
    if (target.kind !== "variable") return;
    const before = this.#variable(target.value);
    // A list that grows in a loop needs every round.
    if (operator === "+=") value();
    const sum = operator === "+=" ? listOf(this.#budget, [before, value]) : UNKNOWN_VALUE;
    this.#variables.set(target.value, /^(?:=|in)$/i.test(operator) ? value : sum);
  }

  #redirected({ redirections }: Stage, output: Value): Value {
    for (const { operator, target } of redirections) {
      const path = this.#host.files.locate(this.cwd, this.#value(target)().map(withSlashes)[0]);
      const before = operator.endsWith(">>") ? this.#host.files.reader(path) : () => "";
      if (!/^nul$/i.test(target.typed))
        this.#host.files.write(path, () => before().replace(UNKNOWN, "") + streamOf(output)());
    }
    return redirections.some(({ operator }) => /^[1*]?>/.test(operator)) ? NO_VALUE : output;
  }

  #stage({ kind, terms }: Stage, input: Value | undefined): Value {
    if (kind === "expression") return this.#expression(terms);
    if (kind === "command") return this.#command(terms, input);
    const [keyword, ...rest] = terms;
    const name = nameOf(keyword);
    if (name === "function" || name === "filter") {
      this.#functions.set(nameOf(rest[0]).replace(/^(?:global|script):/, ""), rest.slice(1));
      return NO_VALUE;
    }
    if (name === "param") return NO_VALUE;
    const outputs = rest.map((term) => {
      if (term.kind !== "block") {
        this.#value(term);
        return NO_VALUE;
      }
      // A switch holds tests and blocks, any of which may run, as a command's arguments do.
      if (name === "switch") {
        this.#arguments(term.body.flatMap((stage) => stage.terms));
        return UNKNOWN_VALUE;
      }
      const item = name === "foreach" ? nameOf(bodyOf(rest[0])[0]?.assigns?.target) : "";
      return item ? this.#loop(item, this.#variable(item), term.body) : this.walk(term.body);
    });
    return listOf(this.#budget, outputs);
  }

  /** Most loops only read. The items are worked out only if the first round comes to need its own, or for the output. */
  #loop(name: string, items: Value, body: Stage[]): Value {
    const { cwd } = this;
    const round = (item: Value): Value => {
      const outer = this.#variable(name);
      this.#variables.set(name, item);
      const output = this.walk(body);
      this.#variables.set(name, outer);
      return output;
    };
    let isNeeded = false;
    const first = round(() => {
      isNeeded = true;
      return [items()[0] ?? UNKNOWN];
    });
    const others = (): Value[] =>
      (items().length > LIMITS.guardListedFiles ? [] : items().slice(1)).map((item) => round(() => [item]));
    if (isNeeded) return listOf(this.#budget, [first, ...others()]);
    // In another folder, the rounds would seem to write other files.
    return derived(this.#budget, () => [first, ...(this.cwd === cwd ? others() : [])].flatMap((value) => value()));
  }

  /** Commas make a list and `+` joins. Of what any other operator gives, nothing is known. */
  #expression(terms: Term[]): Value {
    const items: Value[] = [];
    const added: Value[] = [];
    let isKnown = true;
    for (const term of terms) {
      if (term.kind === "operator") isKnown &&= term.value === "," || term.value === "+";
      if (term.kind === "operator" && term.value === "+") added.push(listOf(this.#budget, items.splice(0)));
      if (term.kind !== "operator" && term.kind !== "type") items.push(this.#value(term));
    }
    if (!isKnown) return UNKNOWN_VALUE;
    const last = listOf(this.#budget, items);
    const [first] = added;
    if (!first) return last;
    const isList = terms[0]?.typed.startsWith("@(");
    return derived(this.#budget, () =>
      (isList || first().length > 1 ? listOf : joined)(this.#budget, [...added, last])(),
    );
  }

  #value(term: Term): Value {
    this.#budget.spend(1);
    const values = (terms: Term[]): Value[] => terms.map((part) => this.#value(part));
    switch (term.kind) {
      case "variable":
      case "splat":
        return this.#variable(term.value);
      case "joined":
        return joined(this.#budget, values(term.parts));
      case "list":
        return listOf(this.#budget, values(term.parts));
      case "group":
        return this.walk(term.body);
      case "block":
        return Object.assign(() => [term.typed.slice(1, -1)], { block: term });
      case "table": {
        const keys = term.body.map(({ assigns, ...stage }) => {
          const name = nameOf(assigns?.target);
          const value = this.walk([stage]);
          // A block here works out a column for `Select-Object` or its like.
          return { name, typed: `-${name}`, value: value.block ? this.walk(bodyOf(value.block)) : value };
        });
        return Object.assign(() => [UNKNOWN], { keys });
      }
      case "member":
        return this.#member(term);
      default:
        return () => [term.value];
    }
  }

  #member({ owner, name, args }: Term & { kind: "member" }): Value {
    const of = this.#value(owner);
    const block = args?.kind === "block" ? args : bodyOf(args)[0]?.terms.find(({ kind }) => kind === "block");
    if (block) return this.#loop("_", of, bodyOf(block));
    const given = args ? this.#value(args) : NO_VALUE;
    if (owner.kind === "type") return this.#static(`${owner.value.replace(/^system\./, "")}::${name}`, given);
    const key = of.keys?.find((one) => one.name === name)?.value;
    const items = (): string[] => {
      if (name !== "[") return of().map((item) => memberOf(item, name));
      return [(/^\[\d+\]$/.test(args?.typed ?? "") && of()[Number(given()[0])]) || UNKNOWN];
    };
    return key ?? derived(this.#budget, items);
  }

  #static(method: string, given: Value): Value {
    const [, program, paths] = METHODS.find(([pattern]) => pattern.test(method)) ?? [];
    if (program) {
      const words = given().slice(0, paths).map(withSlashes);
      this.run([...program, ...words], () => given().slice(1, 2), this.#start);
    }
    return /^io\.path::(?:combine|join|getfullpath)$/.test(method) ? () => [given().join("/")] : UNKNOWN_VALUE;
  }

  /** A block that a command is given is taken to run. */
  #arguments(terms: Term[]): Argument[] {
    return terms.flatMap((term, at): Argument | Argument[] => {
      const { typed } = term;
      const before = terms[at - 1];
      if (before?.kind === "parameter" && before.value.endsWith(":")) return [];
      if (term.kind === "parameter") {
        const next = typed.endsWith(":") ? terms[at + 1] : undefined;
        return { name: typed.replace(/^-|:$/g, "").toLowerCase(), typed, ...(next && { value: this.#value(next) }) };
      }
      if (term.kind === "block") this.walk(term.body);
      const value = term.kind === "block" ? UNKNOWN_VALUE : this.#value(term);
      if (term.kind !== "splat") return { typed, value };
      return value.keys ?? value().map((item) => ({ typed: item, value: () => [item] }));
    });
  }

  #command([first, ...terms]: Term[], input: Value | undefined): Value {
    if (!first) return NO_VALUE;
    const called = this.#value(first);
    if (called.block) return this.#call([called.block], this.#arguments(terms));
    const [path = UNKNOWN] = called();
    const name = cmdletOf(path);
    const definition = this.#functions.get(name);
    if (definition) {
      // A function that calls itself has shown all that it does by then.
      this.#functions.set(name, []);
      const output = this.#call(definition, this.#arguments(terms));
      this.#functions.set(name, definition);
      return output;
    }
    if (name === "foreach-object" || name === "where-object") return this.#eachItem(name, terms, input ?? NO_VALUE);
    return this.#cmdlet(path, this.#arguments(terms), input);
  }

  #cmdlet(path: string, args: Argument[], input: Value | undefined): Value {
    const isWebAlias = /^(?:curl|wget)$/.test(path) && args.some(({ name }) => name === "outfile");
    const name = isWebAlias ? "invoke-webrequest" : cmdletOf(path);
    if (!isCmdlet(name)) return this.#program(path, args, input);
    const cmdlet = CMDLETS.get(name);
    const bound = bind(args, cmdlet ?? {}, this.#budget);
    if (ALSO_PROGRAMS.test(path) && !(bound.fits && bound.rest.length === 0)) return this.#program(path, args, input);
    if (bound.has("whatif")) return NO_VALUE;
    // To learn a value that is not plain text may take a search of the disk.
    const operands = args.flatMap(({ name, value, typed }) =>
      name !== undefined || !value ? [] : /^[^'$(]*[$(]/.test(typed) ? UNKNOWN : value().map(slashedIfPath),
    );
    const words = [...bound.named.map((parameter) => `-${parameter}`), ...operands];
    for (const one of new Set([name, path])) this.#host.note([one, ...words], this.cwd);
    const use = { ...bound, input, files: this.#host.files, cwd: this.cwd, session: this };
    cmdlet?.act?.(use);
    return derived(this.#budget, () => cmdlet?.gives?.(use) ?? [UNKNOWN]);
  }

  #program(path: string, args: Argument[], input: Value | undefined): Value {
    const words = args.flatMap(({ name, value, typed }) => {
      if (name !== undefined) return typed + (value?.().join() ?? "");
      const items = value?.().map((item) => slashedIfPath(item)) ?? [];
      if (/^["'@$(]/.test(typed)) return items;
      return items.join().replace(/[*?]/g, `${WILD}$&`);
    });
    // `A=1 make` is Bash, which the client may be running after all.
    return this.run([...(isAssignment(path) ? ["env"] : []), withSlashes(path), ...words], input);
  }

  /** `definition` is a function's or a block's: its parameters, if they come first, and its body. */
  #call(definition: Term[], args: Argument[]): Value {
    const body = bodyOf(definition.at(-1));
    const declared =
      definition.length > 1 ? definition[0] : body.find(({ terms }) => nameOf(terms[0]) === "param")?.terms[1];
    const names = [...(declared?.typed.toLowerCase().matchAll(/(?:^\(|[,\]])\s{0,99}\$(\w+)/g) ?? [])].map(
      ([, name = ""]) => name,
    );
    const valued = names.join(" ");
    const positional = /ValueFromRemainingArguments/i.test(declared?.typed ?? "") ? `${valued}...` : valued;
    const bound = bind(args, { positional, valued }, this.#budget);
    const all = args.map(({ name, typed, value }) => (name === undefined && value) || (() => [typed]));
    for (const name of names) this.#variables.set(name, bound.get(name) ?? UNKNOWN_VALUE);
    this.#variables.set("args", listOf(this.#budget, names.length > 0 ? bound.rest : all));
    return this.walk(body);
  }

  #eachItem(name: string, terms: Term[], input: Value): Value {
    const outputs = terms.flatMap((term) => (term.kind === "block" ? this.#loop("_", input, term.body) : []));
    if (name === "foreach-object" && outputs.length > 0) return listOf(this.#budget, outputs);
    return derived(this.#budget, () => {
      if (name === "foreach-object") return input().map((item) => memberOf(item, nameOf(terms.at(-1))));
      if (terms.some(({ typed }) => /^\{\s*test-path/i.test(typed))) return input();
      return someOf(input());
    });
  }
}

/** Gives the text's output, or undefined if it is not PowerShell. */
export function walkPowerShell(text: string, cwd: string | undefined, host: Host): Stream | undefined {
  return host.files.budget.parsing(text, () => {
    const stages = parsePowerShell(text);
    return stages && streamOf(new PowerShell(host, cwd).walk(stages));
  });
}
