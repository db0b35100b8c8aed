// The command lines of PowerShell and cmd, where another shell starts them.
import { slashedIfPath, withSlashes } from "../../../model/shell.ts";
import { byName, type Call, type Launcher } from "./call.ts";
import { plain, type Stream } from "./text.ts";

/** Any start of a name will do, and the first that fits counts. */
const POWERSHELL_OPTIONS = [
  ...["command", "file", "encodedcommand", "ec", "executionpolicy", "ep", "windowstyle", "workingdirectory", "wd"],
  ...["inputformat", "outputformat", "version", "configurationname", "settingsfile"],
];

export function runPowerShell(program: string, { args, stdin }: Call, launcher: Launcher): Stream | undefined {
  const words = args.map(plain);
  let folder: string | undefined;
  let mode = program === "pwsh" ? "file" : "command";
  while (/^[-/]{1,2}\w+$/.test(words[0] ?? "")) {
    const typed = (words.shift() ?? "").replace(/^\W+/, "").toLowerCase();
    const name = POWERSHELL_OPTIONS.find((option) => option.startsWith(typed));
    if (name === "command" || name === "file") {
      mode = name;
      break;
    }
    const value = name && words.shift();
    if (name === "workingdirectory" || name === "wd") folder = value;
    if (name === "encodedcommand" || name === "ec")
      return launcher.powershell(Buffer.from(value ?? "", "base64").toString("utf16le"), folder);
  }
  const [first = "-", ...rest] = words;
  if (first === "-") return launcher.powershell(stdin(), folder);
  if (mode === "command") return launcher.powershell(words.join(" "), folder);
  return launcher.run([/[\\/]/.test(first) ? withSlashes(first) : `./${first}`, ...rest], folder);
}

const CMD_TOKEN = /&&|\|\||[&|\n]|\d?>>?(?:&\d)?|<|(?:"[^"\n]*"?|\^.|[^\s&|<>"^()])+/g;
const CMD_OPERATOR = /^(?:[&|\n<]|\d?>)/;
/** What may stand before a command: an echo's mark, `call`, `start` with its title and switches, a loop or a test. */
const CMD_OPENING =
  /^(?:@|call |else |start (?:"[^"]*" )?(?:\/\w+ )*|for .{1,500}? do |if (?:\/i )?(?:not )?(?:exist |errorlevel |defined |\S+ (?:==|equ|neq|lss|leq|gtr|geq) )?\S+ )+/i;

/** cmd's own commands, as the programs that do the same. */
const CMD_PROGRAMS = byName({
  "del erase rd rmdir": "rm",
  "copy xcopy": "cp",
  "move ren rename": "mv",
  "cd chdir": "cd",
  type: "cat",
  echo: "echo",
});
const CMD_SWITCHES = byName({ "/s": "-r", "/q /f": "-f" });

const quoted = (word: string): string =>
  `'${word
    .replaceAll("'", "'\\''")
    .replace(/[*?]/g, "'$&'")
    .replace(/%(\w+)%/g, `'"$$$1"'`)}'`;

function fromCmdWords(typed: string[]): string {
  const words = typed.join(" ").replace(CMD_OPENING, "").match(CMD_TOKEN) ?? [];
  const [first = "", ...args] = words.map((word) => slashedIfPath(word.replace(/"|\^(.)/g, "$1")));
  const program = CMD_PROGRAMS.get(first.toLowerCase());
  if (!program) return [first || ":", ...args].map(quoted).join(" ");
  const own = args
    .flatMap((word) => (/^(?:\/\w)+$/.test(word) ? word.split(/(?=\/)/) : word))
    .flatMap((word) => (/^\/\w$/.test(word) ? (CMD_SWITCHES.get(word.toLowerCase()) ?? []) : word));
  // A file is renamed within its folder.
  if (/^ren/i.test(first) && own.length === 2) own[1] = `${own[0]}/../${own[1]}`;
  return [program, ...own].map(quoted).join(" ");
}

/** A text of cmd's as Bash would put it. */
export function fromCmd(text: string): string {
  const script: string[] = [];
  let words: string[] = [];
  let redirections = "";
  const tokens = [...(text.match(CMD_TOKEN) ?? []), "\n"];
  for (const [at, token] of tokens.entries()) {
    const isTarget = /[<>]$/.test(tokens[at - 1] ?? "") && CMD_OPERATOR.test(tokens[at - 1] ?? "");
    if (/^[&|\n]/.test(token)) {
      script.push(fromCmdWords(words), redirections, token === "|" ? token : ";");
      [words, redirections] = [[], ""];
    } else if (CMD_OPERATOR.test(token)) redirections += ` ${token}`;
    else if (!isTarget) words.push(token);
    else redirections += /^nul$/i.test(token) ? "/dev/null" : quoted(withSlashes(token.replaceAll('"', "")));
  }
  return script.join(" ");
}

export function runCmd({ args }: Call, launcher: Launcher): Stream | undefined {
  // Git Bash's users double the slash, lest it be taken for a path.
  const start = args.findIndex((word) => /^\/{1,2}[ck]$/i.test(word));
  const words = args.slice(start + 1).map(plain);
  const line = words.map((word) => (words.length > 1 && word.includes(" ") ? `"${word}"` : word)).join(" ");
  return start < 0 ? undefined : launcher.script(fromCmd(line));
}
