// Adds Kedge's table to a TOML settings file, and takes it out again, keeping the rest of its text.
import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { InvalidSettings, type SettingsEditor } from "./client-setup.ts";
import { lineEnding } from "./json-text.ts";
import { serverStart } from "./launch.ts";

type Table = Record<string, unknown>;

/** The one table that Kedge keeps in a TOML file. */
interface TomlLayout {
  label: string;
  path: string[];
  /** The keys that Kedge sets, given what the table holds now. Other keys stay. */
  values(current: Table): Table;
  /** What the table starts, if that is Kedge. */
  launched(table: Table): string[] | undefined;
  obstacles(text: string): string[];
}

/** A header, a key with its value, a comment or an empty line, with its line ending. */
interface Statement {
  text: string;
  content: Table;
  /** The header that it is, or that it comes under. */
  header: Table;
}

/** In the footprint if the file's last line had no ending. */
const ENDING = "ending";

const parseWhole = (text: string): Table => parse(text, { integersAsBigInt: "asNeeded" });

function parseToml(text: string): Table {
  try {
    return parseWhole(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new InvalidSettings("it is not valid TOML", "\n".repeat(error.line - 1));
  }
}

function parseIfComplete(text: string): Table | undefined {
  try {
    return parseWhole(text);
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

const valueAt = (root: unknown, path: string[]) =>
  path.reduce((value, key) => (value as Table | undefined)?.[key], root);

export const tomlValue = (text: string, path: string[]): unknown => valueAt(parseToml(text), path);

/**
 * Splits TOML into statements. The parser says where each ends, so a line in a long string is never taken for a header.
 */
function statementsOf(whole: string): Statement[] {
  const statements: Statement[] = [];
  let header: Table = {};
  let text = "";
  for (const line of whole.split(/(?<=\n)/)) {
    text += line;
    const content = parseIfComplete(text);
    if (!content) continue;
    if (text.trimStart().startsWith("[")) header = content;
    statements.push({ text, content, header });
    text = "";
  }
  return statements;
}

const joined = (statements: Statement[]) => statements.map(({ text }) => text).join("");

const keyOf = ({ content }: Statement) => Object.keys(content)[0];

/** Edits as text and uses no marker comments, because the client moves comments when it adds tables of its own. */
export function tomlEditor({ label, path, values, launched, obstacles }: TomlLayout): SettingsEditor {
  const name = path.join(".");
  const tableIn = (text: string) => tomlValue(text, path) as Table | undefined;
  const launchedIn = (text: string) => launched(tableIn(text) ?? {});
  const isWithin = ({ header }: Statement) => valueAt(header, path) !== undefined;
  const isOwn = (statement: Statement) =>
    isWithin(statement) && Object.keys(valueAt(statement.header, path) as Table).length === 0;
  const render = (table: Table, text: string) => `${stringify(table).trimEnd()}\n`.replaceAll("\n", lineEnding(text));
  const refuse = (text: string, problem: string, remedy: string, word = path.at(-1) as string) =>
    new InvalidSettings(problem, text.slice(0, Math.max(text.indexOf(word), 0)), remedy);

  function editable(text: string): Statement[] {
    const statements = statementsOf(text);
    if (statements.some(isOwn)) return statements;
    throw refuse(text, `"${name}" is not written as a table of its own`, `Put it under [${name}]`);
  }

  function add(original: string): string {
    const eol = lineEnding(original);
    const gap = original === "" ? "" : original.endsWith("\n") ? eol : eol + eol;
    const text = `${original}${gap}[${name}]${eol}${render(values({}), original)}`;
    if (valueAt(parseIfComplete(text), path)) return text;
    throw refuse(original, `"${path[0]}" cannot be added to`, `Write it as [${path[0]}.NAME] tables`, path[0]);
  }

  function update(text: string, current: Table): string {
    const statements = editable(text);
    for (const [key, value] of Object.entries(values(current))) {
      if (isDeepStrictEqual(current[key], value)) continue;
      const [header, ...members] = statements.filter(isOwn) as [Statement, ...Statement[]];
      const old = members.find((member) => keyOf(member) === key);
      if (old) old.text = render({ [key]: value }, text);
      else header.text += render({ [key]: value }, text);
    }
    return joined(statements);
  }

  return {
    install(text, recorded) {
      const current = tableIn(text);
      if (current === undefined) {
        return { text: add(text), footprint: { created: /[^\n]$/.test(text) ? [ENDING] : [], blanks: {} } };
      }
      if (launched(current)) return { text: update(text, current), footprint: recorded ?? { created: [], blanks: {} } };
      throw refuse(text, `"${name}" is taken by an entry that Kedge did not write`, "Remove or rename that entry");
    },

    uninstall(original, recorded) {
      if (!launchedIn(original)) return original;
      const statements = editable(original);
      const isOurs = (statement?: Statement) => statement && isWithin(statement) && keyOf(statement) !== undefined;
      const isGap = ({ text }: Statement, index: number) => text.trim() === "" && isOurs(statements[index + 1]);
      const text = joined(statements.filter((statement, index) => !isOurs(statement) && !isGap(statement, index)));
      return recorded?.created.includes(ENDING) && isOurs(statements.at(-1)) ? text.replace(/\r?\n$/, "") : text;
    },

    inspect(text) {
      const started = launchedIn(text);
      return {
        installed: started !== undefined,
        missing: started ? [] : [label],
        launched: started ?? [],
        starts: started ? [serverStart(tableIn(text) ?? {})] : [],
        obstacles: obstacles(text),
      };
    },
  };
}
