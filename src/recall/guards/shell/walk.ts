// Walks a shell text in the order in which it would run, and notes each program that starts and each file that changes.
// Every branch is taken, since only running the text would tell which is.
import type { Assignment, Command, CommandArgument, Redirection, SyntaxNode, While } from "unbash";
import type { ShellName } from "../../../model/hook-event.ts";
import { LIMITS } from "../../../model/limits.ts";
import { tooMuch } from "./budget.ts";
import { type Launcher, programName } from "./call.ts";
import type { Files } from "./files.ts";
import { launch } from "./launchers.ts";
import { parseOptions } from "./options.ts";
import { outputOf } from "./outputs.ts";
import { unbash } from "./parser.ts";
import { walkPowerShell } from "./powershell/walk.ts";
import { Runs } from "./runs.ts";
import { linesOf, plain, type Stream, UNKNOWN, UNKNOWN_STREAM } from "./text.ts";
import { argumentsOf, type Expansion, textOf } from "./words.ts";
import { noteWrites } from "./writers.ts";

const NOTHING: Stream = () => "";
const READ = { valued: "-d -n -p -t -u" };

/** One shell process. A subshell is another, which starts from its parent's folder, variables and functions. */
class Shell implements Expansion {
  readonly #files: Files;
  readonly #runs: Runs;
  readonly #parent: Shell | undefined;
  readonly #variables = new Map<string, string[]>();
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #folders: (string | undefined)[] = [];
  #cwd: string | undefined;
  #previousCwd: string | undefined;
  #args: string[] | undefined;

  constructor(files: Files, runs: Runs, cwd: string | undefined, parent?: Shell) {
    this.#files = files;
    this.#runs = runs;
    this.#cwd = cwd;
    this.#parent = parent;
    this.#args = parent ? parent.#args : undefined;
  }

  get budget() {
    return this.#files.budget;
  }

  variable(name: string): string[] | undefined {
    if (name === "PWD") return [this.#cwd ?? UNKNOWN];
    if (name === "@" || name === "*") return this.#args?.slice(1);
    if (/^\d$/.test(name)) return this.#args && [this.#args[Number(name)] ?? ""];
    return this.#variables.get(name) ?? this.#parent?.variable(name) ?? (name === "HOME" ? ["~"] : undefined);
  }

  output(node: SyntaxNode): string {
    // The parser reads a substitution's text again for each one that it is in.
    this.budget.spend(0, 4 * (node.end - node.pos));
    const output = this.#subshell().#walk(node, UNKNOWN_STREAM);
    if (node.type === "ProcessSubstitution") return this.#files.pipe(output);
    return node.type === "CommandExpansion" ? this.budget.counted(output()) : UNKNOWN;
  }

  read(text: string, stdin: Stream): Stream {
    const { parse } = unbash();
    return this.budget.parsing(text, () => this.#walk(parse(text), stdin));
  }

  /** Not every client says which shell it has on Windows, so a text that PowerShell would refuse is read as Bash. */
  readPowerShell(text: string): Stream {
    const output = walkPowerShell(text, this.#cwd, {
      files: this.#files,
      note: (words, cwd) => this.#runs.add(words, cwd),
      run: (words, stdin, cwd) => new Shell(this.#files, this.#runs, cwd).#run(words, stdin),
    });
    return output ?? this.read(text, UNKNOWN_STREAM);
  }

  #subshell(): Shell {
    return new Shell(this.#files, this.#runs, this.#cwd, this);
  }

  #function(name: string): SyntaxNode | undefined {
    return this.#functions.get(name) ?? (this.#parent ? this.#parent.#function(name) : undefined);
  }

  #joined(outputs: Stream[]): Stream {
    if (outputs.length <= 1) return outputs[0] ?? NOTHING;
    return () => {
      this.budget.spend(outputs.length);
      return outputs.map((output) => this.budget.counted(output())).join("");
    };
  }

  #walk(node: SyntaxNode, stdin: Stream): Stream {
    this.budget.spend(1);
    return this.budget.nested(() => {
      switch (node.type) {
        case "Command":
          return this.#command(node, stdin);
        case "Statement":
          return (node.background ? this.#subshell() : this).#walk(node.command, stdin);
        case "Subshell":
          return this.#subshell().#walk(node.body, stdin);
        case "Pipeline": {
          const shell = () => (node.commands.length > 1 ? this.#subshell() : this);
          return node.commands.reduce((piped, command) => shell().#walk(command, piped), stdin);
        }
        case "Redirected":
          return this.#redirected(node.redirects, stdin, (input) => this.#walk(node.command, input));
        case "Function":
          this.#functions.set(node.name.value, node.body);
          return NOTHING;
        case "For": {
          const words = node.wordlist?.flatMap((word) => argumentsOf(word, this)) ?? this.variable("@") ?? [];
          const items = words.flatMap((word) => this.#files.expand(this.#cwd, word));
          return this.#loop(node.name.value, items, node.body, stdin);
        }
        case "While":
          return this.#readLoop(node, stdin) ?? this.#children(node, stdin);
        case "CommandExpansion":
        case "ProcessSubstitution":
          return node.script ? this.#subshell().#walk(node.script, stdin) : UNKNOWN_STREAM;
        default:
          return this.#children(node, stdin);
      }
    });
  }

  #children(node: SyntaxNode, stdin: Stream): Stream {
    const outputs: Stream[] = [];
    unbash().forEachChild(node, (child) => {
      const output = this.#walk(child, stdin);
      if (output !== NOTHING) outputs.push(output);
    });
    return this.#joined(outputs);
  }

  #loop(name: string, items: string[], body: SyntaxNode, stdin: Stream): Stream {
    const outputs = (items.length > 0 ? items : [UNKNOWN]).map((item) => {
      this.#variables.set(name, [item]);
      return this.#walk(body, stdin);
    });
    return this.#joined(outputs);
  }

  /** `while read NAME` goes through the lines of its input. */
  #readLoop({ clause, body }: While, stdin: Stream): Stream | undefined {
    const test = clause.commands[0]?.command;
    if (test?.type !== "Command" || test.name?.value !== "read") return undefined;
    const [name, ...others] = parseOptions(this.#words(test.args), READ).operands;
    if (!name || others.length > 0) return undefined;
    const lines = linesOf(stdin());
    return this.#loop(name, lines.length > LIMITS.guardListedFiles ? [] : lines, body, UNKNOWN_STREAM);
  }

  #redirected(redirects: readonly Redirection[], stdin: Stream, run: (stdin: Stream) => Stream): Stream {
    let input = stdin;
    let isCaptured = false;
    const written: { path: string | undefined; isOutput: boolean; before: Stream }[] = [];
    for (const redirect of redirects) {
      if (redirect.type !== "Redirect") {
        const word =
          redirect.type === "HereDoc" ? { parts: redirect.body.parts, value: redirect.body.text } : redirect.target;
        const text = word ? textOf(word, this) : "";
        input = () => this.budget.counted(text);
        continue;
      }
      const { operator, descriptor, target } = redirect;
      const [word = ""] = target ? argumentsOf(target, this) : [];
      if (operator.endsWith("&") && /^\d*-?$/.test(word)) continue;
      const path = this.#files.locate(this.#cwd, this.#files.expand(this.#cwd, word)[0]);
      if (operator === "<") input = this.#files.reader(path);
      if (!operator.includes(">")) continue;
      const isOutput = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
      isCaptured ||= isOutput;
      const before = operator.endsWith(">>") ? this.#files.reader(path) : NOTHING;
      if (path !== "/dev/null") written.push({ path, isOutput, before });
    }
    const output = run(input);
    for (const { path, isOutput, before } of written) {
      this.#files.write(path, isOutput ? () => before().replace(UNKNOWN, "") + output() : undefined);
    }
    return isCaptured ? NOTHING : output;
  }

  #assign({ name, value, append }: Assignment): void {
    const before = (append && this.variable(name)) || [];
    const values =
      value.type === "ArrayValue"
        ? before.concat(this.#words(value.elements))
        : [this.budget.counted((before[0] ?? "") + textOf(value, this))];
    this.budget.spend(values.length);
    this.#variables.set(name, values);
  }

  /** The parser gives an assignment as an argument only after `export` and its like. */
  #words(args: readonly CommandArgument[]): string[] {
    return args.flatMap((arg) => {
      if (arg.type === "Word") return argumentsOf(arg, this);
      this.#assign(arg);
      return [arg.value.type === "Word" ? `${arg.name}=${this.variable(arg.name)}` : arg.text];
    });
  }

  #command({ name, args, prefix, redirects }: Command, stdin: Stream): Stream {
    const words = name ? this.#words([name, ...args]) : [];
    const assignments = prefix.filter((node) => node.type === "Assignment");
    const shell = name && assignments.length > 0 ? this.#subshell() : this;
    for (const assignment of assignments) shell.#assign(assignment);
    return this.#redirected(redirects, stdin, (input) => {
      const body = this.#function(words[0] ?? "");
      return body ? shell.#callFunction(body, words, input) : shell.#run(words, input);
    });
  }

  #callFunction(body: SyntaxNode, words: string[], stdin: Stream): Stream {
    const [name = ""] = words;
    const args = this.#args;
    this.#args = words;
    // A function that calls itself has shown all that it does by then, so the inner call runs only its name.
    this.#functions.set(name, { type: "CompoundList", commands: [], pos: 0, end: 0 });
    const output = this.#walk(body, stdin);
    this.#functions.set(name, body);
    this.#args = args;
    return output;
  }

  #changeFolder(program: string, args: string[]): void {
    const [word = "~"] = parseOptions(args).operands;
    const from = this.#cwd;
    if (program === "pushd") this.#folders.push(from);
    if (program === "popd") this.#cwd = this.#folders.pop() ?? from;
    else this.#cwd = word === "-" ? this.#previousCwd : this.#files.locate(from, this.#files.expand(from, word)[0]);
    this.#previousCwd = from;
    this.#variables.set("OLDPWD", [from ?? UNKNOWN]);
  }

  #setVariables(program: string, args: string[], stdin: Stream): void {
    if (program === "set" && args[0] === "--") this.#args = args;
    if (program === "shift") this.#args = this.#args?.slice(Number(args[0] ?? 1));
    if (program === "unset") for (const name of args) this.#variables.set(name, [""]);
    if (program === "mapfile" || program === "readarray") this.#variables.set(args.at(-1) ?? "", linesOf(stdin()));
    if (program === "read") {
      const names = parseOptions(args, READ).operands;
      for (const name of names) this.#variables.set(name, [(names.length === 1 && linesOf(stdin())[0]) || UNKNOWN]);
    }
    if (program !== "alias") return;
    for (const [name = "", ...text] of args.map((one) => plain(one).split("="))) {
      if (text.length > 0) this.#functions.set(name, unbash().parse(`${text.join("=")} "$@"`));
    }
  }

  #run(words: string[], stdin: Stream): Stream {
    const [first, ...args] = words;
    if (first === undefined) return NOTHING;
    const typed = words.map((word) => plain(this.budget.counted(word)));
    this.budget.spend(words.length);
    this.#runs.add(typed, this.#cwd);
    const program = programName(first);
    if (program === "eval") return this.read(typed.slice(1).join(" "), stdin);
    if (program === "cd" || program === "pushd" || program === "popd") {
      this.#changeFolder(program, args);
      return NOTHING;
    }
    this.#setVariables(program, args, stdin);
    const call = { args, stdin, cwd: this.#cwd, files: this.#files };
    const launcher: Launcher = {
      run: (inner, folder, settings = []) => {
        // `command cd x` moves this shell, so only a program that gets a folder or variables has one of its own.
        const shell = folder || settings.length > 0 ? this.#subshell() : this;
        if (folder) shell.#changeFolder("cd", ["--", folder]);
        for (const [name = "", ...value] of settings.map((one) => one.split("="))) {
          shell.#variables.set(name, [value.join("=")]);
        }
        return this.budget.nested(() => shell.#run(inner, stdin));
      },
      script: (text, scriptArgs = []) => {
        const shell = this.#subshell();
        shell.#args = ["sh", ...scriptArgs];
        return shell.read(text, UNKNOWN_STREAM);
      },
      powershell: (text, folder = ".") => {
        const shell = this.#subshell();
        shell.#changeFolder("cd", ["--", folder]);
        return shell.readPowerShell(text);
      },
    };
    noteWrites(program, call);
    return launch(first, call, launcher) ?? outputOf(program, call);
  }
}

/** Gives each program that a text would start, with its arguments, and notes in `files` what it would change. */
export function walkShell(text: string, cwd: string, files: Files, language?: ShellName): string[][] {
  if (text.length > LIMITS.guardCommandChars) throw tooMuch(`is over ${LIMITS.guardCommandChars} characters long`);
  const runs = new Runs(files);
  try {
    const shell = new Shell(files, runs, cwd);
    if (language === "powershell") shell.readPowerShell(text);
    else shell.read(text, UNKNOWN_STREAM);
  } catch (error) {
    // The parser does not bound its own recursion in every construct.
    throw error instanceof RangeError ? tooMuch("is nested too deeply") : error;
  }
  return runs.list;
}
