// A published memory as a Markdown file: what `kedge publish` writes, and how that or a person's own file is read.
import * as z from "zod";
import { FRONT_MATTER } from "../../clients/shared/notes/markdown.ts";
import { KedgeError } from "../../model/errors.ts";
import { changedGuard } from "../../model/guards.ts";
import { LIMITS } from "../../model/limits.ts";
import type { PublishedProblem } from "../../model/published.ts";
import type { Redactor } from "../../model/redaction/redact.ts";
import { readsAsOrder } from "../../model/rules.ts";
import { type Memory, memoryId, rememberSchema } from "../../model/schemas/memory.ts";
import { validate } from "../../model/schemas/validate.ts";
import { defaultTitle, hasOwnTitle, oneLine, visible } from "../../model/text.ts";
import { KINDS } from "../../model/vocabulary.ts";
import { decodeLines } from "../../platform/text.ts";
import { isMapping, parseYaml } from "../../platform/yaml.ts";
import { idOfPath, redactUnderLabels } from "../../store/index.ts";
import { wholeText } from "../anchor/memory-text.ts";
import { IGNORE_MARK, isIgnoredLine } from "../claims/ignore-mark.ts";
import type { RawFile } from "./folder.ts";

/** An episode is a session's record, and a person has agreed to a note in one store, not to one in git. */
export const PUBLISHED_KINDS = KINDS.filter((kind) => kind !== "episode" && kind !== "person");

const { title, tags, paths, guard, anchors, body: bodySchema } = rememberSchema.shape;
const FIELDS = {
  id: memoryId.optional(),
  kind: z.enum(PUBLISHED_KINDS).optional(),
  title,
  tags,
  paths,
  guard,
  anchors,
};
const SCHEMAS = new Map(Object.entries(FIELDS).map(([name, field]) => [name, z.object({ [name]: field })]));
const BODY = z.object({ text: bodySchema });

type Fields = z.output<z.ZodObject<typeof FIELDS>>;

export type Published = Pick<Memory, "id" | "kind" | "title" | "body" | "tags" | "paths" | "guard"> & {
  /** The anchors that its writer gave, each `path` or `path#symbol`. */
  specs: string[];
};

export interface Parsed {
  path: string;
  /** The whole file without its secrets, or empty if it is not text. */
  text: string;
  /** With the text that is read for claims. */
  memory?: (Published & { claimed: string }) | undefined;
  problems: PublishedProblem[];
}

const CONFLICT_MARK = /^<{7} /m;
/** Most front matter is this plain, and YAML's parser would take longer than all else in a check of many files. */
const PLAIN = /^(?:id: mem-[a-z\d]+\n)?kind: [a-z]+\n$/;
/** YAML takes a leading star for an alias, but people write patterns so. */
const BARE_PATTERN = /^( *(?:[\w-]+:|-) +)(\*.*)$/gm;

export const withoutIgnoredLines = (text: string): string =>
  text.replace(/^.*/gm, (line) => (isIgnoredLine(line) ? "" : line));

export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(offset, 0)).split("\n").length;

class Unusable extends KedgeError {
  readonly line: number;

  constructor(line: number, message: string, remedy: string) {
    super("INVALID_INPUT", message, remedy);
    this.line = line;
  }
}

/** JSON is YAML too, and needs no rules for quoting. */
export function renderFile({ id, kind, title, body, tags, paths, guard, specs }: Published): string {
  const list = (name: string, items: string[] = []): string[] =>
    items.length > 0 ? [`${name}: [${items.map((item) => JSON.stringify(item)).join(", ")}]`] : [];
  const stops = guard
    ? [
        "guard:",
        ...list("  commands", guard.commands),
        ...list("  paths", guard.paths),
        ...(guard.block ? ["  block: true"] : []),
      ]
    : [];
  const named = hasOwnTitle({ title, body }) ? [`title: ${JSON.stringify(title)}`] : [];
  const head = [`id: ${id}`, `kind: ${kind}`, ...named, ...list("tags", tags), ...list("paths", paths), ...stops];
  return ["---", ...head, ...list("anchors", specs), "---", "", `${body.trim()}\n`].join("\n");
}

/** Two branches that publish the same words under different ids must not meet in one file. */
export function fileNameOf({ id, title }: Published): string {
  const words =
    title
      .normalize("NFKD")
      .toLowerCase()
      .replace(/['’\p{M}]/gu, "")
      .match(/[a-z\d]+/g) ?? [];
  return `${[...words.slice(0, 6).map((word) => word.slice(0, 16)), id.slice("mem-".length)].join("-")}.md`;
}

/** The id of any version of a file, whether or not it can still be used. */
export const idIn = (path: string, text: string): string =>
  /^id: *["']?(mem-[a-z2-7]{10})\b/m.exec(FRONT_MATTER.exec(text)?.[1] ?? "")?.[1] ?? idOfPath(path);

export const pathsById = (files: RawFile[]): Map<string, string> =>
  new Map(files.flatMap(({ path, bytes }) => (bytes ? [[idIn(path, decodeLines(bytes) ?? ""), path] as const] : [])));

/** Orders the files that have one id. The first keeps it, and that is the one which `kedge publish` named. */
export function rankAsKeeper(id: string, a: string, b: string): number {
  const isNamed = (path: string): number => Number(path.includes(id.slice("mem-".length)));
  return isNamed(b) - isNamed(a) || a.length - b.length || (a < b ? -1 : Number(a > b));
}

/** A file that was copied from another, id and all, is a memory of its own. */
export function asCopy(parsed: Parsed): Parsed {
  const { path: file, text, memory, problems } = parsed;
  const [message, remedy] = ["It took its id from another file, so that id is ignored.", "Remove the line."];
  const line = lineAt(text, text.search(/^id:/m));
  return {
    ...{ ...parsed, memory: memory && { ...memory, id: idOfPath(file) } },
    problems: [...problems, { file, line, severity: "warning", message, remedy }],
  };
}

function parseBlock(block: string, firstLine: number): Record<string, unknown> {
  if (PLAIN.test(block))
    return Object.fromEntries(
      block
        .trimEnd()
        .split("\n")
        .map((line) => line.split(": ")),
    );
  if (block.length > 2 * LIMITS.frontMatterChars) throw new Unusable(1, "Its front matter is too long.", "Shorten it.");
  const quoted = block.replace(
    BARE_PATTERN,
    (_line, key, value) => key + JSON.stringify(value.split(" #")[0].trimEnd()),
  );
  const { value, fault } = parseYaml(quoted, { schema: "failsafe" });
  if (!fault && (value === null || isMapping(value))) return { ...value };
  const line = firstLine + Math.min(fault?.line ?? 1, lineAt(block, block.length - 1)) - 1;
  throw new Unusable(
    line,
    "Its front matter is not YAML of the form `name: value`.",
    "Correct it, and quote patterns.",
  );
}

/** The parser gives every value as text, and people write one item without a list. */
function asMeant(name: string, value: unknown): unknown {
  if (value === "" || value === null) return undefined;
  if (name === "kind") return value === "rule" ? "preference" : value;
  if (name === "block") return value === "true" || (value !== "false" && value);
  if (name === "guard" && isMapping(value))
    return Object.fromEntries(Object.entries(value).map(([part, given]) => [part, asMeant(part, given)]));
  if (typeof value !== "string" || !["tags", "paths", "commands", "anchors"].includes(name)) return value;
  return name === "commands" ? [value] : value.split(/,(?![^{}]{0,300}\}) */);
}

function checked<Value>(line: number, check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    throw error instanceof KedgeError ? new Unusable(line, error.message, error.remedy) : error;
  }
}

/** YAML's escapes can spell what the file's own text does not show. */
function cleaned(value: unknown, clean: (text: string) => string): unknown {
  if (typeof value === "string") return clean(value);
  if (Array.isArray(value)) return value.map((item) => cleaned(item, clean));
  return isMapping(value)
    ? Object.fromEntries(Object.entries(value).map(([name, item]) => [clean(name), cleaned(item, clean)]))
    : value;
}

function readFields({ path: file, text, problems }: Parsed, block: string, redact: Redactor): Fields {
  const start = text.indexOf(block, text.indexOf("---"));
  const fields: Fields = {};
  for (const [name, value] of Object.entries(parseBlock(block, lineAt(text, start)))) {
    const line = lineAt(text, start + `\n${block}`.indexOf(`\n${name}`));
    const schema = SCHEMAS.get(name);
    const clean = (given: string): string => {
      const { text, kinds } = redact(visible(given));
      if (kinds.length > 0) problems.push(secretAt(file, line, kinds));
      return text;
    };
    const meant = (): unknown => asMeant(name, block.includes("\\") ? cleaned(value, clean) : value);
    if (schema)
      Object.assign(
        fields,
        checked(line, () => validate(schema, { [name]: meant() })),
      );
    else {
      const remedy = `The fields are: ${Object.keys(FIELDS).join(", ")}.`;
      problems.push({
        file,
        line,
        severity: "warning",
        message: "Its front matter has a field that is ignored.",
        remedy,
      });
    }
  }
  return fields;
}

function readMemory(parsed: Parsed, redact: Redactor): Parsed["memory"] {
  const { path, text } = parsed;
  const conflict = text.search(CONFLICT_MARK);
  if (conflict >= 0 && /^>{7} /m.test(text))
    throw new Unusable(lineAt(text, conflict), "It has the marks of a merge conflict.", "Resolve the conflict.");
  const [head = "", block] = FRONT_MATTER.exec(text) ?? [];
  if (block === undefined && text.trimStart().startsWith("---"))
    throw new Unusable(1, "Its front matter does not end.", "Close it with a line of `---`.");
  const fields = block ? readFields(parsed, block, redact) : {};
  const marked = text.slice(head.length).trim();
  const written = marked.replace(IGNORE_MARK, "").trim();
  const under = redactUnderLabels(redact, written, [fields.title]);
  if (under.kinds.length > 0)
    parsed.problems.push(secretAt(path, lineAt(text, text.indexOf(marked, head.length)), under.kinds));
  const { text: body } = checked(lineAt(text, head.trimEnd().length), () => validate(BODY, { text: under.text }));
  const guard = changedGuard(undefined, fields.guard ?? {});
  const paths = fields.paths?.length ? fields.paths : undefined;
  const { kind = paths || guard || readsAsOrder(body) ? "preference" : "fact", title = defaultTitle(body) } = fields;
  if ((paths || guard) && kind !== "preference") {
    const line = lineAt(text, text.search(/^kind:/m));
    throw new Unusable(line, "Only a rule can have paths or a guard.", "Make its kind preference, or leave those out.");
  }
  const judged = marked === written ? body : withoutIgnoredLines(marked);
  return {
    ...{ id: fields.id ?? idOfPath(path), kind, title: oneLine(title), body, tags: fields.tags?.map(oneLine) ?? [] },
    ...{ paths, guard, specs: fields.anchors ?? [], claimed: wholeText({ title: fields.title, body: judged }) },
  };
}

const secretAt = (file: string, line: number, kinds: string[]): PublishedProblem => ({
  ...{ file, line, severity: "secret", message: `It holds a secret (${kinds.join(", ")}).` },
  remedy: "Take it out and revoke it: git's history keeps what was committed. In an example, write <password>.",
});

/** Never throws for what a file holds. */
export function parseFile(file: RawFile, redact: Redactor): Parsed {
  const { path } = file;
  const name = redact(path);
  if (name.kinds.length > 0) {
    // Serving it would take the name into the index and into agents' context.
    const problem = { ...secretAt(name.text, 1, name.kinds), message: "Its name holds a secret, so it is not served." };
    return { path: name.text, text: "", problems: [problem] };
  }
  if (!file.bytes) return { path, text: "", problems: [file.problem] };
  const decoded = decodeLines(file.bytes);
  if (decoded === undefined || decoded.includes("\0")) {
    const lossy = file.bytes.toString();
    const line = lineAt(lossy, lossy.search(/[\0\ufffd]/));
    const remedy = "Save it as UTF-8.";
    return {
      path,
      text: "",
      problems: [{ file: path, line, severity: "unusable", message: "It is not text in UTF-8.", remedy }],
    };
  }
  // What a reviewer could not see is not served.
  const seen = visible(decoded);
  const { text, kinds } = redact(seen);
  const parsed: Parsed = { path, text, problems: [] };
  const lines = kinds.length > 0 ? text.split("\n") : [];
  const first = kinds.length > 0 ? seen.split("\n").findIndex((line, at) => line !== lines[at]) : -1;
  if (kinds.length > 0) parsed.problems.push(secretAt(path, first + 1, kinds));
  try {
    parsed.memory = readMemory(parsed, redact);
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    const { line, message, remedy } = error;
    parsed.problems.push({ file: path, line, severity: "unusable", message, remedy });
  }
  return parsed;
}
