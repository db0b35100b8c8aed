// A memory file of any BRAIN store, as CyberOS and others write it.

import { sourceKey } from "../capture/extract/finding.ts";
import { listOf, splitFrontMatter } from "../clients/shared/notes/markdown.ts";
import { UnreadableNote } from "../clients/shared/notes/note.ts";
import { toMs } from "../ledger/nanoseconds.ts";
import { isoTime } from "../model/dates.ts";
import { fieldsOf } from "../model/fields.ts";
import { type Memory, type RememberRequest, rememberSchema } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { KINDS } from "../model/vocabulary.ts";
import { decodeLines } from "../platform/text.ts";
import { agentOf, badRecord, NOT_UTF8, textOf } from "./import/record-fields.ts";

export interface BrainMemory {
  /** The other tool's id and path for it. */
  record: string;
  request: RememberRequest;
  consent: Memory["consent"];
}

/** `meta/` holds notes about the store, such as those of consent. */
export const mayHoldMemory = (path: string): boolean => path.endsWith(".md") && !path.startsWith("meta/");

function partsOf(text: string): ReturnType<typeof splitFrontMatter> {
  try {
    return splitFrontMatter(text);
  } catch (error) {
    throw error instanceof UnreadableNote ? badRecord(error.message) : error;
  }
}

/** Refuses a file that lacks what the format requires, instead of making up the rest. */
export function parseBrainMemory(bytes: Buffer, fingerprint: string, path: string): BrainMemory {
  const text = decodeLines(bytes);
  if (text === undefined) throw badRecord(NOT_UTF8);
  const { fields, body } = partsOf(text);
  const [id, kind, actor, ts_ns] = ["id", "kind", "actor", "ts_ns"].map((name) => textOf(fields[name]));
  if (!id || !kind || !actor || !ts_ns || !/^\d{1,19}$/.test(ts_ns)) {
    throw badRecord('Its front matter cannot be read, or lacks one of "id", "kind", "actor" and "ts_ns".');
  }
  const stated = { ...fieldsOf(fields.extra), ...fields };
  const isPersonnel =
    fields.classification === "personnel" || listOf(fields.scope).some((scope) => scope.split("/").includes("people"));
  const { has_consent, consent_event } = fieldsOf(fields.consent);
  const event = has_consent === "true" ? textOf(consent_event) : undefined;
  const request = validate(rememberSchema, {
    key: sourceKey("store", fingerprint, path),
    body,
    title: textOf(stated.title),
    kind: isPersonnel ? "person" : (KINDS.find((known) => known === kind) ?? "fact"),
    tags: listOf(fields.tags),
    agent: agentOf(actor) ?? "unknown",
    created_at: isoTime(toMs(BigInt(ts_ns))),
    classification: fields.classification === "restricted" ? "restricted" : undefined,
  });
  if (request.kind === "person" && !event) throw badRecord("It is about a person, and states no consent.");
  return {
    record: `${id} at ${path}`,
    request,
    consent: event === undefined ? undefined : { has_consent: true, consent_event: event },
  };
}
