// Compares a file that was edited outside Kedge with its memory, field by field, and says what can be adopted.
import { isDeepStrictEqual } from "node:util";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { editSchema, type Memory } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { defaultTitle, hasOwnTitle, oneLine, shorten, spelledOut } from "../model/text.ts";
import { ADOPTABLE_FIELDS, type AdoptableField } from "../model/vocabulary.ts";
import { Scrubber, type StoreEngine } from "../store/index.ts";
import { renderMemory } from "../store/maintenance.ts";
import { type Fields, type OutsideFile, parseOutsideFile } from "./outside-file.ts";

const MOST_OTHER_FIELDS = 30;
const RULE_PART = "Only `kedge edit` sets the paths or guard of a rule.";

export interface FieldDifference {
  field: AdoptableField;
  /** Redacted, and with invisible characters spelled out. */
  before: string;
  after: string;
  /** Only the start of `after` is given, since it is too long to be saved. */
  truncated: boolean;
  adoptable: boolean;
}

/** `*` stands for the whole file. */
export interface Unadoptable {
  field: string;
  reason: string;
}

export type AdoptableValues = Partial<Pick<Memory, AdoptableField>>;

export interface Comparison {
  differences: FieldDifference[];
  not_adoptable: Unadoptable[];
  /** What adopting each field would save. */
  values: AdoptableValues;
  /** The title that the memory gets if its body is adopted and its title is not. */
  implied_title: string | null;
}

const textOf = (value: AdoptableValues[AdoptableField] = ""): string =>
  Array.isArray(value) ? value.join(", ") : value.trimEnd();

/** What the file says of each field. Without front matter it says nothing of a title or tags. */
function givenIn({ body, fields }: OutsideFile): Record<AdoptableField, unknown> {
  const tags = fields && (fields.tags ?? []);
  const listed = typeof tags === "string" ? tags.split(",").flatMap((tag) => tag.trim() || []) : tags;
  return { body, title: fields?.title, tags: listed };
}

function scrubbed(engine: StoreEngine, field: AdoptableField, given: unknown): AdoptableValues {
  const { body, title, tags } = validate(editSchema, { [field]: given });
  const scrub = new Scrubber(engine);
  return tags ? { tags: scrub.tags(tags) } : body ? { body: scrub.body(body) } : { title: scrub.line(title ?? "") };
}

function otherFields(engine: StoreEngine, before: Fields, after: Fields): Unadoptable[] {
  const names = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (name) => name !== "title" && name !== "tags" && !isDeepStrictEqual(before[name], after[name]),
  );
  return names.slice(0, MOST_OTHER_FIELDS).map((name) => ({
    field: shorten(oneLine(engine.redact(name).text), 40),
    reason:
      name === "paths" || name === "guard" ? RULE_PART : "Only a title, tags and a body can be taken from a file.",
  }));
}

/** Compares a file with the memory that it stood for, or with nothing if it is new. */
export function compare(engine: StoreEngine, file: OutsideFile, head: Memory | undefined): Comparison {
  const clean = (text: string): string => engine.redact(text).text;
  // The memory is rendered and parsed as the file was, so that only what a person changed differs.
  const recorded = head && parseOutsideFile(renderMemory(head));
  const [was, given] = [recorded && givenIn(recorded), givenIn(file)];
  const comparison: Comparison = { differences: [], not_adoptable: [], values: {}, implied_title: null };
  for (const field of ADOPTABLE_FIELDS) {
    if (given[field] === undefined || isDeepStrictEqual(given[field], was?.[field])) continue;
    let value: AdoptableValues | undefined;
    let reason: string | undefined;
    try {
      value = scrubbed(engine, field, given[field]);
    } catch (error) {
      if (!(error instanceof KedgeError)) throw error;
      reason = error.message;
    }
    if (value && isDeepStrictEqual(value[field], head?.[field] ?? [])) continue;
    const raw = typeof given[field] === "string" ? given[field] : JSON.stringify(given[field]);
    const after = value ? textOf(value[field]) : clean(raw);
    const truncated = !value && after.length > LIMITS.bodyBytes;
    comparison.differences.push({
      field,
      before: spelledOut(clean(textOf(head?.[field]))),
      after: spelledOut(truncated ? shorten(after, LIMITS.bodyBytes) : after),
      truncated,
      adoptable: !reason,
    });
    if (reason) comparison.not_adoptable.push({ field, reason });
    else Object.assign(comparison.values, value);
  }
  const { body } = comparison.values;
  if (body && !(head && hasOwnTitle(head))) comparison.implied_title = defaultTitle(body);
  if (file.fault)
    comparison.not_adoptable.push({ field: "title", reason: file.fault }, { field: "tags", reason: file.fault });
  if (file.fields) comparison.not_adoptable.push(...otherFields(engine, recorded?.fields ?? {}, file.fields));
  return comparison;
}
