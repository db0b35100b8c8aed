// Finds the plain writes and commands in code that a command hands to Python, Node or their like.
// The code is not parsed: a path counts if it is a string in the call, or a name that was last set to one.
import { slashedIfPath } from "../../../model/shell.ts";
import type { Call, Launcher } from "./call.ts";
import { UNKNOWN } from "./text.ts";

/** A comment, a string in any of these languages' quotes, a name, or one other character. */
const TOKEN =
  /(?:#|\/\/ )[^\n]*|r?(?:""".*?(?:"""|$)|'''.*?(?:'''|$)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)|`[^`]*`?|[\w$]+|\S/gs;
const WRITES = /^(?:(?:write|append)(?:Text)?File(?:Sync)?|createWriteStream|truncateSync|file_put_contents)$/;
const REMOVES = /^(?:rm|rmSync|rmtree|unlink|unlinkSync)$/;
const COPIES = /^(?:copy2?|copyfile|copytree|copyFile(?:Sync)?|cpSync)$/;
const MOVES = /^(?:move|rename|renameSync)$/;
const RUNS = /^(?:system|execSync|execFileSync|spawnSync|check_call|check_output|Popen)$/;
const PATH_METHOD = /^(?:write_text|write_bytes|unlink|touch)$/;
const PATH_MODULE = /^(?:os|path|pathlib)$/;
const LONGEST_VALUE = 1000;
const WRITE_MODE = /^(?:[wax][bt+]{0,2}|r[bt]?\+b?|>>?)$/;

const stringIn = (token = ""): string | undefined => /^r?(["'`])(.*)\1$/s.exec(token)?.[2];

export function readInlineCode(code: string, { files, cwd }: Call, launcher: Launcher): void {
  const tokens = files.budget.counted(code).match(TOKEN) ?? [];
  const names = new Map<string, string | undefined>();
  const locate = (path: string | undefined) => files.locate(cwd, path && slashedIfPath(path));

  /** The string that starts at a token, and the place after it. Paths may be joined, by a call or an operator. */
  const valueAt = (start: number): [value: string | undefined, end: number] =>
    files.budget.nested(() => {
      files.budget.spend(1);
      let at = start;
      while (PATH_MODULE.test(tokens[at] ?? "") && tokens[at + 1] === "." && at < start + 4) at += 2;
      const isCall = /^(?:Path|join)$/.test(tokens[at] ?? "") && tokens[at + 1] === "(";
      const [parts, close] = isCall ? argumentsAt(at + 2) : [[], at];
      if (isCall && tokens[close] !== ")") return [undefined, close];
      const value = isCall ? parts.join("/") : (stringIn(tokens[at]) ?? names.get(tokens[at] ?? ""));
      const next = tokens[close + 1] ?? "";
      if (value === undefined || /^[%[(]$/.test(next) || value.length > LONGEST_VALUE) return [undefined, close + 1];
      if (next !== "+" && next !== "/") return [value, close + 1];
      const [rest, end] = valueAt(close + 2);
      return [value + (next === "/" ? "/" : "") + (rest ?? UNKNOWN), end];
    });

  /** The strings with which a call's arguments start, inside a list or not, and the place after them. */
  const argumentsAt = (start: number): [values: string[], end: number] => {
    const values: string[] = [];
    for (let at = start; ; ) {
      const [value, end] = valueAt(at + (tokens[at] === "[" ? 1 : tokens[at] === "mode" ? 2 : 0));
      if (value !== undefined) values.push(value);
      if (value === undefined || tokens[end] !== ",") return [values, end];
      at = end + 1;
    }
  };

  for (const [at, token] of tokens.entries()) {
    if (tokens[at + 1] === "=" && tokens[at + 2] !== "=") names.set(token, valueAt(at + 2)[0]);
    if (tokens[at + 1] !== "(") continue;
    const [args] = argumentsAt(at + 2);
    const [first, second] = args;
    const owner = tokens[at - 1] === "." ? (tokens[at - 2] ?? "") : "";
    const path = owner === ")" && tokens[at - 5] === "Path" ? valueAt(at - 5)[0] : names.get(owner);
    const isOpen = token === "open" || token === "openSync";
    if (path && (PATH_METHOD.test(token) || (isOpen && WRITE_MODE.test(first ?? "")))) files.write(locate(path));
    else if (WRITES.test(token) || (token === "write" && /^(?:File|Bun)$/.test(owner))) files.write(locate(first));
    else if (isOpen && WRITE_MODE.test(second ?? "")) files.write(locate(first));
    else if (isOpen && /^(?:my|\$\w+|[A-Z]+)$/.test(tokens[at + 2] ?? "")) {
      // Perl names a handle first, and puts the mode before the path.
      const [mode = "", file = ""] = argumentsAt(at + (tokens[at + 2] === "my" ? 5 : 4))[0];
      if (mode.startsWith(">")) files.write(locate(mode.replace(/^>+ ?/, "") || file));
    } else if (REMOVES.test(token) || (token === "remove" && owner === "os")) files.remove(locate(first));
    else if (second && COPIES.test(token)) launcher.run(["cp", ...args.slice(0, 2)]);
    else if (second && (MOVES.test(token) || (token === "replace" && owner === "os")))
      launcher.run(["mv", ...args.slice(0, 2)]);
    else if (first && (RUNS.test(token) || owner === "subprocess")) {
      if (second) launcher.run(args);
      else launcher.script(first);
    }
  }
}
