// Reads commands from Codex's code mode, where the model calls tools from JavaScript and only the script and its output
// are logged.
import { parseFields, textOf } from "../shared/session-log/record-fields.ts";

const STRING = /(?<!\\)(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)/.source;
/** Strings are matched too, so that a call which is merely quoted in one is passed over. */
const TOKEN = new RegExp(
  `\\btools\\.(\\w+)|["']?\\b(cmd|session_id)["']?\\s*:\\s*(${STRING}|\\d+)(?=\\s*[,}])|${STRING}`,
  "gs",
);
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\n": "" };
/** How a script labels a number that it prints after a command's output. */
const LABELLED = /^\s*(exit|session)(?:[ _]?(?:code|id))?\s*[:=]\s*(-?\d+|undefined|null)\s*$/i;

/** What one result says of a command. */
export interface CommandResult {
  output: string;
  exitCode?: number | undefined;
  /** The id by which a command that is still running is asked for more. */
  process?: string | undefined;
}

/** Undefined for a template whose value is only known when it runs. */
function stringOf(literal: string): string | undefined {
  if (literal.startsWith("`") && /(?<!\\)\$\{/.test(literal)) return undefined;
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|(.))/gis, (_, code: string | undefined, char: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[char] ?? char),
    );
}

/** The commands that a script spells out, the process that it polls, and how many tool calls it holds in all. */
export function callsInScript(script: string): { commands: string[]; process: string | undefined; calls: number } {
  const commands: string[] = [];
  let [tool, calls] = ["", 0];
  let process: string | undefined;
  for (const [, name, field, value = ""] of script.matchAll(TOKEN)) {
    if (name) [tool, calls] = [name, calls + 1];
    const command = tool === "exec_command" && field === "cmd" && stringOf(value);
    if (command) commands.push(command);
    if (tool === "write_stdin" && field === "session_id") process = value;
  }
  return { commands, process, calls };
}

/** A tool's result that the script printed whole. */
export function printedResult(printed: string): CommandResult | undefined {
  const { output, exit_code, session_id } = parseFields(printed) ?? {};
  if (typeof exit_code === "number") return { output: textOf(output) ?? "", exitCode: exit_code };
  return typeof session_id === "number" ? { output: textOf(output) ?? "", process: String(session_id) } : undefined;
}

/** The result of a script that calls one tool, from the pieces that it printed. */
export function scriptResult(printed: string[]): CommandResult {
  const result: CommandResult = { output: "" };
  for (const [index, piece] of printed.entries()) {
    // The first piece is the command's own output, whatever it looks like.
    const [, label, value = ""] = (index > 0 && LABELLED.exec(piece)) || [];
    if (!label) {
      const whole = printedResult(piece);
      Object.assign(result, whole, { output: result.output + (whole?.output ?? piece) });
    } else if (/\d/.test(value)) {
      Object.assign(result, /exit/i.test(label) ? { exitCode: Number(value) } : { process: value });
    }
  }
  return result;
}
