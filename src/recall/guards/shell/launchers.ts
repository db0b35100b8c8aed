// The programs that run other programs: wrappers such as sudo, shells, interpreters, xargs and find.
import { isAssignment } from "../../../model/shell.ts";
import { byName, type Call, type Launcher, programName } from "./call.ts";
import { runFind } from "./find.ts";
import { readInlineCode } from "./inline-code.ts";
import { isListed, parseOptions } from "./options.ts";
import { linesOf, plain, type Stream, UNKNOWN, UNKNOWN_STREAM } from "./text.ts";
import { fromCmd, runCmd, runPowerShell } from "./windows-shells.ts";
import { isWriter } from "./writers.ts";

/** Each list is of words parted by spaces. */
interface Wrapper {
  /** The subcommands that run a program, where it needs one. */
  verbs?: string;
  /** Any other subcommand is a program too, if it is not one of these, which share a program's name. */
  ownVerbs?: string;
  /** The options that take a value, apart from those below. */
  valued?: string;
  /** The options whose value is a folder to run in, and those whose value is shell text. */
  folder?: string;
  script?: string;
  /** With one of these options it runs nothing. */
  idle?: string;
  /** How many operands of its own come before the program. */
  skips?: number;
  /** It joins its operands and hands them to a shell. */
  joins?: boolean;
}

const PACKAGE_MANAGER: Wrapper = {
  verbs: "exec x dlx",
  valued: "-p -F --package --filter --workspace",
  folder: "-C --dir --cwd --prefix",
};

const WRAPPERS = byName<Wrapper>({
  "builtin nohup setsid busybox chronic unbuffer noglob corepack cross-env winpty": {},
  "sudo doas": { valued: "-u -g -h -p -C -R -T -U --user --group", folder: "-D --chdir", idle: "-l -v -e --list" },
  env: { valued: "-u --unset", folder: "-C --chdir", script: "-S --split-string" },
  command: { idle: "-v -V" },
  exec: { valued: "-a" },
  wsl: { valued: "-d -u --distribution --user", folder: "--cd" },
  time: { valued: "-f -o --format --output" },
  "timeout gtimeout": { valued: "-k -s --kill-after --signal", skips: 1 },
  "nice ionice": { valued: "-n -c --adjustment --class" },
  "stdbuf strace": { valued: "-i -o -e" },
  caffeinate: { valued: "-t -w" },
  "taskset chrt": { skips: 1 },
  "xvfb-run": { valued: "-n -s --server-args" },
  flock: { valued: "-w -E --timeout", script: "-c --command", skips: 1 },
  "su script": { script: "-c --command", skips: Number.POSITIVE_INFINITY },
  watch: { valued: "-n --interval", joins: true },
  "npx pnpx bunx uvx": { valued: "-p --package --from --with --python", script: "-c --call" },
  "npm bun": PACKAGE_MANAGER,
  "pnpm yarn": { ...PACKAGE_MANAGER, ownVerbs: "install rm unlink patch env set" },
  "uv poetry pipenv pdm hatch pipx conda mamba micromamba volta": {
    verbs: "run",
    valued: "-p -n --python --with --project --package --group --extra --env-file --spec --name --node",
    folder: "--directory",
  },
  "bundle rbenv pyenv asdf": { verbs: "exec" },
  "direnv nvm": { verbs: "exec", skips: 1 },
});

/** These take the program after `--`. */
const AFTER_DASHES = /^(?:mise|dotenv|dotenvx|doppler|op|aws-vault|devbox|infisical)$/;
const SHELL = /^(?:ba|z|da|k|a|fi)?sh$/;
const INTERPRETER = /^(?:py|python[\d.]*|node|ruby|perl|php|bun|tsx)$/;

function runWrapped(wrapper: Wrapper, args: string[], launcher: Launcher): Stream | undefined {
  const { verbs, ownVerbs, valued, folder, script, idle, skips = 0, joins } = wrapper;
  const syntax = { valued: [valued, folder, script].join(" "), isOrdered: true };
  const outer = parseOptions(args, syntax);
  const [verb = ""] = outer.operands;
  const hasVerb = isListed(verbs, verb);
  if (verbs && !hasVerb && (!ownVerbs || isListed(ownVerbs, verb))) return undefined;
  // Options may follow a subcommand or an operand of the wrapper's own.
  const own = hasVerb ? parseOptions(outer.operands.slice(1), syntax) : outer;
  const inner = skips > 0 ? parseOptions(own.operands.slice(Math.min(skips, 1)), syntax) : own;
  if (own.has(idle) || own.has("--help")) return undefined;
  const text = own.get(script) ?? inner.get(script);
  if (text !== undefined) return launcher.script(plain([text, ...inner.operands].join(" ")));
  if (joins) return launcher.script(plain(inner.operands.join(" ")));
  const start = inner.operands.findIndex((word) => word !== "-" && !isAssignment(word));
  if (start < 0 || skips > 1) return undefined;
  const [program = "", ...rest] = inner.operands.slice(start);
  const settings = inner.operands.slice(0, start).filter(isAssignment);
  // A launcher may be given a package's version, as in `npx prettier@3`.
  return launcher.run(
    [program.replace(/(?<=\w)@[\w.^~-]+$/, ""), ...rest],
    own.get(folder) ?? outer.get(folder),
    settings,
  );
}

/** A script on disk is the project's own way to do a thing, so only one that the same command wrote is read. */
function runScriptFile(words: string[], { files, cwd }: Call, launcher: Launcher): Stream | undefined {
  const text = files.written(files.locate(cwd, words[0]));
  if (text === undefined) return undefined;
  if (/\.ps1$/i.test(words[0] ?? "")) return launcher.powershell(text);
  if (/\.(?:cmd|bat)$/i.test(words[0] ?? "")) return launcher.script(fromCmd(text));
  const interpreter = /^#!.{0,80}\b(python|node|ruby|perl)/.exec(text)?.[1];
  return interpreter ? launcher.run([interpreter, ...words]) : launcher.script(text, words.slice(1));
}

function runShell(call: Call, launcher: Launcher): Stream | undefined {
  const args = call.args.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, "-"));
  const { operands, has } = parseOptions(args, { valued: "-o -O --rcfile --init-file", isOrdered: true });
  const [first, ...rest] = operands;
  if (has("-n --help --version")) return undefined;
  if (has("-c")) return launcher.script(plain(first ?? ""), rest.slice(1));
  if (has("-s")) return launcher.script(call.stdin(), operands);
  if (first === undefined || first === "-" || first === "/dev/stdin") return launcher.script(call.stdin(), rest);
  return launcher.run([first.includes("/") ? first : `./${first}`, ...rest]);
}

function runInterpreter(program: string, call: Call, launcher: Launcher): Stream | undefined {
  const isPython = program.startsWith("py");
  const module = isPython ? call.args.findIndex((word) => /^-[A-Zbsu]*m$/.test(word)) : -1;
  const before = module < 0 ? call.args : call.args.slice(0, module);
  const code = isPython ? "-c" : program === "php" ? "-r" : /^(?:perl|ruby)$/.test(program) ? "-e -E" : "-e -p --eval";
  const { operands, get } = parseOptions(before, { valued: `${code} -W -X`, attached: "-i -M -I", isOrdered: true });
  const [file = "-"] = operands;
  if (module >= 0 && operands.length === 0) return launcher.run(call.args.slice(module + 1));
  const text = get(code) ?? (file === "-" ? call.stdin() : call.files.written(call.files.locate(call.cwd, file)));
  if (text) readInlineCode(plain(text), call, launcher);
  return undefined;
}

/** Whether it is worth a search of the disk to learn which files these words are given. */
const mayWrite = (words: string[]): boolean =>
  words.map(programName).some((name) => isWriter(name) || SHELL.test(name));

function runXargs(program: string, { args, stdin }: Call, launcher: Launcher): Stream {
  const valued = "-I -J -n -P -L -d -s -a -E -j --max-args --max-procs --delimiter --jobs";
  const { operands, get, has } = parseOptions(args, { valued, attached: "-i", isOrdered: true });
  const listed = operands.indexOf(":::");
  const words = listed < 0 ? operands : operands.slice(0, listed);
  const mark = get("-I -J -i --replace") || (has("-i --replace") || program === "parallel" ? "{}" : undefined);
  // To learn the input may take a search of the disk, which is wasted on a program that only reads.
  const isSearch = words.length === 0 || /^(?:grep|rg|wc|cat|ls|head|tail|echo)$/.test(words[0] ?? "");
  const input = listed >= 0 ? operands.slice(listed + 1).join("\n") : isSearch ? UNKNOWN : stdin();
  const items = mark || has("-0 -d") ? linesOf(input) : input.split(/\s+/).filter(Boolean);
  const run = (line: string[]) =>
    program === "parallel" ? launcher.script(plain(line.join(" "))) : launcher.run(line);
  if (!mark || !words.some((word) => word.includes(mark))) return run(words.concat(items));
  for (const item of items.length > 0 ? items : [UNKNOWN]) run(words.map((word) => word.split(mark).join(item)));
  return UNKNOWN_STREAM;
}

function runForGit(args: string[], launcher: Launcher): Stream | undefined {
  const [verb, ...rest] = parseOptions(args, { valued: "-C -c", isOrdered: true }).operands;
  if (verb === "bisect" && rest[0] === "run") return launcher.run(rest.slice(1));
  const text =
    verb === "submodule" && rest[0] === "foreach"
      ? parseOptions(rest.slice(1), { isOrdered: true }).operands.join(" ")
      : verb === "rebase" && parseOptions(rest, { valued: "-x --exec" }).get("-x --exec");
  return text ? launcher.script(plain(text)) : undefined;
}

/** Runs what a program would start. Gives its output, or undefined if that is not the output of another. */
export function launch(path: string, call: Call, launcher: Launcher): Stream | undefined {
  const program = programName(path);
  const { args } = call;
  const wrapper = WRAPPERS.get(program);
  const wrapped = wrapper && runWrapped(wrapper, args, launcher);
  if (wrapped) return wrapped;
  if (SHELL.test(program) || program === "source" || program === ".") return runShell(call, launcher);
  if (program === "pwsh" || program === "powershell") return runPowerShell(program, call, launcher);
  if (program === "cmd") return runCmd(call, launcher);
  if (INTERPRETER.test(program)) return runInterpreter(program, call, launcher);
  if (program === "xargs" || program === "parallel") return runXargs(program, call, launcher);
  if (program === "find") return runFind(call, launcher, mayWrite);
  if (program === "trap") return launcher.script(plain(parseOptions(args).operands[0] ?? ""));
  if (AFTER_DASHES.test(program) && args.includes("--")) return launcher.run(args.slice(args.indexOf("--") + 1));
  if (program === "git") return runForGit(args, launcher);
  if (program === "concurrently") for (const text of parseOptions(args).operands) launcher.script(plain(text));
  const executes = program === "fd" ? args.findIndex((word) => isListed("-x -X --exec --exec-batch", word)) : -1;
  if (executes >= 0) return launcher.run(args.slice(executes + 1));
  return path.includes("/") ? runScriptFile([path, ...args], call, launcher) : undefined;
}
