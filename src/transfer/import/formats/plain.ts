// Kedge's own JSON Lines: the plain format, and the lines that `kedge export` writes.

import { type Fields, isFields } from "../../../model/fields.ts";
import { importLineSchema } from "../../../model/schemas.ts";
import { sharedLineSchema } from "../../../model/transfer-schemas.ts";
import { validate } from "../../../model/validate.ts";
import type { Format, Incoming } from "../format.ts";
import { readJsonLines } from "../json-lines.ts";

/** It was shareable where it came from, and stays so. */
export function readSharedLine(fields: Fields): Incoming {
  const { source, anchors: _specs, ...request } = validate(sharedLineSchema, fields);
  const { rev, ...past } = source;
  return { request: { ...request, share: true }, past: { ...past, record: `revision ${rev}` } };
}

function readLine(fields: Fields): Incoming {
  // Exporters write null for a field that they do not have.
  for (const name of Object.keys(fields)) if (fields[name] === null) delete fields[name];
  return isFields(fields.source) ? readSharedLine(fields) : { request: validate(importLineSchema, fields) };
}

export const plain: Format = {
  name: "jsonl",
  recognises: (source) => source.isStream || source.firstObjects.some((fields) => "body" in fields),
  read: (source) => readJsonLines(source, (fields) => [() => readLine(fields)]),
};
