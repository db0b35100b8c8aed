// The knowledge graph of @modelcontextprotocol/server-memory. Each observation and relation becomes a memory.

import { isAbsolute, join } from "node:path";
import type { Fields } from "../../../model/fields.ts";
import type { Format, Incoming, Read, Skip } from "../format.ts";
import { readJsonLines } from "../json-lines.ts";
import { isMarkdownName } from "../note-files.ts";
import { badRecord, incoming, textOf } from "../record-fields.ts";

const NAME = "server-memory";

function memoryOf(body: string, tag: string | undefined, record: string): Incoming | Skip {
  return incoming({ body, tags: tag ? [tag] : [], agent: NAME }, { record });
}

function readObservation(entity: Fields, observation: unknown): Incoming | Skip {
  const [name, type] = [textOf(entity.name), textOf(entity.entityType)];
  if (!name) throw badRecord('The entity has no "name".');
  if (typeof observation !== "string") throw badRecord('Its "observations" are not a list of texts.');
  return memoryOf(textOf(observation) ? `${name}: ${observation.trim()}` : "", type, `entity ${name}`);
}

function readRelation(relation: Fields): Incoming | Skip {
  const [from, type, to] = [relation.from, relation.relationType, relation.to].map((value) => textOf(value));
  if (!from || !type || !to) throw badRecord('A relation needs "from", "to" and "relationType".');
  const verb = /^[a-z_]+$/.test(type) ? type.replaceAll("_", " ") : type;
  return memoryOf(`${from} ${verb} ${to}`, "relation", `relation from ${from}`);
}

function itemsOf(fields: Fields): Read[] {
  if (fields.type === "relation" || "relationType" in fields) return [() => readRelation(fields)];
  if (fields.type !== "entity" && !("observations" in fields))
    return [() => ({ skip: "neither an entity nor a relation" })];
  const observations = [fields.observations ?? []].flat();
  // Of an entity with no observations, only its type is known.
  if (observations.length === 0) observations.push(fields.entityType ?? "");
  return observations.map((observation) => () => readObservation(fields, observation));
}

export const serverMemory: Format = {
  name: NAME,
  usualPlaces({ env: { MEMORY_FILE_PATH: named = "" }, top }) {
    return [
      ...(isAbsolute(named) ? [named] : []),
      ...(top ? [join(top, "memory.jsonl"), join(top, "memory.json")] : []),
    ];
  },
  recognises: ({ head, name }) =>
    !isMarkdownName(name) && /\{\s*"type"\s*:\s*"(entity|relation)"|"(entity|relation)Type"\s*:/.test(head),
  read: (source) => readJsonLines(source, itemsOf),
};
