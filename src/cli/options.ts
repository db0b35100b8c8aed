// Helpers that commands share to declare options and to read their text from arguments or stdin.
import { type Argument, type Command, Option } from "commander";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { KINDS } from "../model/vocabulary.ts";
import { decodeUtf8 } from "../platform/text.ts";

export const collect = (value: string, earlier?: string[] | false): string[] => [...(earlier || []), value];

/** What a repeated `--thing` and its `--no-things` say together. */
export const listOf = (given?: string[], wanted?: boolean): string[] | undefined =>
  given ?? (wanted === false ? [] : undefined);

/**
 * Lists values for help and completion only. The library's schema refuses a wrong one, in the same words everywhere.
 */
export const withChoices = <Input extends Option | Argument>(input: Input, values: readonly string[]): Input =>
  Object.assign(input, { argChoices: [...values] });

/** Messages call a preference a rule, so users type that. */
export const kindNamed = (word: string): string => (word === "rule" ? "preference" : word);
export const kindOption = (): Option => withChoices(new Option("--kind <kind>"), KINDS).argParser(kindNamed);
export const dryRunOption = (): Option => new Option("--dry-run", "check everything and write nothing");

export function examples(command: Command, ...lines: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}

/** Joins the words of a text. It may start with a dash, but what looks like a flag is more likely a mistyped one. */
export function textOf(words: string[], command: Command): string {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const literal = rawArgs.includes("--") ? rawArgs.slice(rawArgs.indexOf("--") + 1) : [];
  const flag = words.find((word) => /^(-[a-z]|--[a-z][\w-]*(=\S*)?)$/.test(word) && !literal.includes(word));
  if (flag === undefined) return words.filter((word) => word !== "--" || literal.includes(word)).join(" ");
  const remedy = `See \`kedge ${command.name()} --help\`. If it is part of the text, put -- before the text.`;
  throw new KedgeError("INVALID_INPUT", `Unknown option ${flag.split("=")[0]}.`, remedy);
}

/** Reading stops just past the limit, so that the caller can tell that there was too much. */
export async function readUpTo(stream: AsyncIterable<Buffer>, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > limit) break;
  }
  return Buffer.concat(chunks);
}

/** The text itself, or stdin for "-". Too much of it is left for validation to report. */
export async function bodyFrom(text: string, limit: number = LIMITS.bodyBytes): Promise<string> {
  if (text !== "-") return text;
  const bytes = await readUpTo(process.stdin, 2 * limit);
  return bytes.length > 2 * limit ? bytes.toString() : decodeInput(bytes);
}

export function decodeInput(bytes: Buffer): string {
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new KedgeError("INVALID_INPUT", "The text is not UTF-8.", "Save it as UTF-8.");
  return text.trimEnd();
}
