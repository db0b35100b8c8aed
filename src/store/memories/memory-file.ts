// A memory as a Markdown file: its path, and how its front matter and body are written and read.
import type { Memory } from "../../model/schemas/memory.ts";
import { escapeUnit, oneLine } from "../../model/text.ts";
import { KINDS, type Kind, MEMORY_ID } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";

const FOLDERS: Record<Kind, string> = {
  fact: "facts",
  decision: "decisions",
  preference: "preferences",
  fix: "fixes",
  episode: "episodes",
  person: "people",
  project: "projects",
  drift: "drift",
  refinement: "refinements",
};

/** The order of the front matter. What a person looks for comes first. */
const FIELD_ORDER = [
  "id",
  "kind",
  "title",
  "tags",
  "paths",
  "guard",
  "key",
  "status",
  "supersedes",
  "superseded_by",
  "agent",
  "origin",
  "audience",
  "sync_class",
  "classification",
  "consent",
  "session",
  "created_at",
  "updated_at",
  "rev",
  "parents",
  "extra",
  "anchors",
] as const satisfies (keyof Memory)[];

/** One level of 256 shards: a second level costs more in folders than the memories do in files. */
export function memoryPath({ id, kind }: Pick<Memory, "id" | "kind">): string {
  return `${folderOfKind(kind)}/${sha256Hex(`${id}.md`).slice(0, 2)}/${id}.md`;
}

export const folderOfKind = (kind: Kind): string => `memories/${FOLDERS[kind]}`;

/** The kind that a file's folder stands for. */
export const kindOfPath = (path: string): Kind => KINDS.find((kind) => FOLDERS[kind] === path.split("/")[1]) ?? "fact";

// JSON allows these inside a string; YAML refuses them or takes them for line breaks.
const NOT_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** The front matter is YAML whose values are all JSON, so that hooks can read it without a YAML parser. */
export function renderMemory(memory: Memory): Buffer {
  let head = "";
  for (const field of FIELD_ORDER) {
    if (memory[field] !== undefined) head += `${field}: ${JSON.stringify(memory[field])}\n`;
  }
  // BRAIN readers require these two.
  head += `actor: ${JSON.stringify(memory.agent)}\nts_ns: ${Date.parse(memory.updated_at)}000000\n`;
  return Buffer.from(`---\n${head.replace(NOT_YAML, escapeUnit)}---\n${memory.body}\n`);
}

/** For the catalog alone. No file in a store has the field `published`, as `renderMemory` leaves it out. */
export function renderPublished(memory: Memory): Buffer {
  const field = JSON.stringify(memory.published);
  return Buffer.from(
    `---\npublished: ${field.replace(NOT_YAML, escapeUnit)}${renderMemory(memory).subarray("---".length)}`,
  );
}

/** Parses bytes that match their hash on the ledger. Undefined if Kedge did not write them as a memory. */
export function parseMemory(bytes: Buffer): Memory | undefined {
  const text = bytes.toString();
  const end = text.indexOf("\n---\n");
  if (!text.startsWith("---\n") || end < 0) return undefined;
  try {
    const json = `{${text
      .slice(4, end)
      .replace(/^(\w+): /gm, '"$1":')
      .replaceAll("\n", ",")}}`;
    const { actor: _actor, ts_ns: _ts, ...fields } = JSON.parse(json);
    const memory: Memory = { anchors: [], ...fields, body: text.slice(end + 5, -1) };
    const whole =
      MEMORY_ID.test(memory.id) && KINDS.includes(memory.kind) && memory.title && memory.tags && memory.anchors;
    return whole ? memory : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** All that a purged memory's file holds. */
export const purgeMarker = (hash: string, seq: number): Buffer => Buffer.from(`<<<CYBEROS:PURGED ${hash} ${seq}>>>\n`);

let last: { body: string; hash: string } | undefined;

/** Equal for two bodies that differ only in spacing or Unicode composition. */
export function textHash(body: string): string {
  // A plan asks about the same body several times running.
  if (last?.body !== body) last = { body, hash: sha256Hex(oneLine(body).normalize()).slice(0, 24) };
  return last.hash;
}
