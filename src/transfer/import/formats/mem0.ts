// mem0's API records as JSON, and the Markdown file that its plugin exports.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sourceKey } from "../../../capture/extract/finding.ts";
import { kindOf, listOf } from "../../../clients/shared/notes/markdown.ts";
import { isoTime, parseTime } from "../../../model/dates.ts";
import { type Fields, fieldsOf, isFields } from "../../../model/fields.ts";
import { type Format, type Incoming, type Item, OTHER_PROJECT, type Skip, skipped } from "../format.ts";
import { readJsonLines } from "../json-lines.ts";
import { chooseProject } from "../projects.ts";
import { agentOf, badRecord, incoming, textOf, textOrNumberOf, timeOf } from "../record-fields.ts";
import type { Source } from "../source.ts";

const EXPORT_NAME = /^mem0-export-.*\.(md|json)$/;
/** A model writes the file, so a block is known by its fields. A rule in a memory's text is followed by none. */
const BLOCK = /^[ \t]*---[ \t]*\n((?:[ \t]*(?:[a-z_]+[ \t]*:.*)?\n){1,40}?)[ \t]*---[ \t]*$/gm;
const OWN_FIELD = /^[ \t]*(id|created_at)\s*:/m;

function projectOf({ app_id, project, metadata }: Fields): string | undefined {
  const stated = fieldsOf(metadata);
  return textOf(stated.project, stated.project_id, stated.app_id, app_id, project);
}

function readRecord(record: Fields): Incoming | Skip {
  const body = record.memory ?? record.content ?? record.text;
  if (typeof body !== "string") throw badRecord('It has no "memory".');
  if (record.is_deleted || record.deleted_at || record.state === "deleted") return { skip: "deleted in mem0" };
  if ((parseTime(timeOf(record.expiration_date) ?? "") ?? Infinity) < Date.now()) return { skip: "expired" };
  const stated = { ...record, ...fieldsOf(record.metadata) };
  const id = textOrNumberOf(record.id);
  const type = textOf(stated.type);
  const input = {
    // Ids are UUIDs. A number would be some other export's too.
    key: id && id.length >= 16 ? sourceKey("mem0", id) : undefined,
    body: body.trim(),
    kind: kindOf(type),
    tags: listOf([type, ...listOf(stated.categories)]),
    agent: agentOf(record.agent_id) ?? "mem0",
    session: textOf(record.run_id, stated.session_id),
    created_at: timeOf(record.created_at, record.updated_at),
  };
  const changed = parseTime(timeOf(record.updated_at, record.created_at) ?? "");
  return incoming(input, {
    record: id,
    updated_at: changed === undefined ? undefined : isoTime(changed),
    touched: listOf(stated.files),
  });
}

const readFor = (project: string | undefined, record: Fields): Incoming | Skip =>
  (projectOf(record) ?? project) === project ? readRecord(record) : OTHER_PROJECT;

function* readJson(source: Source): Generator<Item> {
  const json = source.json();
  const list = isFields(json) ? (json.results ?? json.memories ?? json.data ?? ("memory" in json && [json])) : json;
  if (!Array.isArray(list)) {
    throw source.refusal("holds no list of mem0's memories", 'Export them as a JSON list, alone or under "results".');
  }
  const records = list.map(fieldsOf);
  const project = chooseProject(
    source,
    records.flatMap((record) => projectOf(record) ?? []),
  );
  for (const [index, record] of records.entries())
    yield { at: `record ${index + 1}`, read: () => readFor(project, record) };
}

/** Reads the file twice, first for its projects. */
async function* readLines(source: Source): AsyncGenerator<Item> {
  const projects = new Set<string>();
  const noteProject = (record: Fields): [] => {
    const project = projectOf(record);
    if (project) projects.add(project);
    return [];
  };
  for await (const _bad of readJsonLines(source, noteProject));
  const project = chooseProject(source, projects);
  yield* readJsonLines(source, (record) => [() => readFor(project, record)]);
}

function fieldsOfBlock(block: string): Fields {
  const pairs = [...block.matchAll(/^[ \t]*(\w+)[ \t]*:(.*)$/gm)].map(([, name, text = ""]) => {
    const value = text
      .trim()
      .replace(/^\[(.*)\]$/, "$1")
      .replace(/(^|, *)["']|["'](?=,|$)/g, "$1");
    return [name, /^(null|none)$/i.test(value) ? "" : value];
  });
  return Object.fromEntries(pairs);
}

function* readMarkdown(source: Source): Generator<Item> {
  const text = source
    .text()
    .trimEnd()
    .replace(/^(\s*)```\w*(\n[\s\S]*)\n```$/, "$1$2");
  const blocks = [...text.matchAll(BLOCK)].filter(([, block = ""]) => OWN_FIELD.test(block));
  if (blocks.length === 0) throw source.refusal("holds no block of mem0's fields", "Import it with --from markdown.");
  if (/^[ \t]*[^#\s]/m.test(text.slice(0, blocks[0]?.index))) yield skipped("line 1", "text before the first memory");
  let [line, counted] = [1, 0];
  for (const [at, { 0: whole, 1: block = "", index }] of blocks.entries()) {
    line += text.slice(counted, index).split("\n").length - 1;
    counted = index;
    const memory = text
      .slice(index + whole.length, blocks[at + 1]?.index)
      .trimEnd()
      .replace(/\n---$/, "");
    yield { at: `line ${line}`, line, read: () => readRecord({ ...fieldsOfBlock(block), memory }) };
  }
}

const isJson = ({ head }: Source): boolean => /^\s*[[{]/.test(head);

export const mem0: Format = {
  name: "mem0",
  usualPlaces: ({ top }) =>
    top ? readdirSync(top).flatMap((name) => (EXPORT_NAME.test(name) ? join(top, name) : [])) : [],
  recognises(source) {
    if (source.isFile && EXPORT_NAME.test(source.name)) return true;
    if (isJson(source)) return /"memory"\s*:\s*"/.test(source.head);
    const [block = ""] = source.head.replace(/\r\n?/g, "\n").match(BLOCK) ?? [];
    const names = Object.keys(fieldsOfBlock(block));
    const has = (...wanted: string[]): number => wanted.filter((name) => names.includes(name)).length;
    return (
      has("id", "created_at") === 2 && has("type", "confidence", "branch", "files", "categories") >= 2 && !has("title")
    );
  },
  read(source) {
    if (source.firstObjects.length > 1 && /^\s*\{/.test(source.head)) return readLines(source);
    return isJson(source) ? readJson(source) : readMarkdown(source);
  },
};
