// Finds secrets that were stored before a redaction rule, or one of the owner's patterns, matched them.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import { createRedactor, type Redactor } from "../model/redaction/redact.ts";
import { readSettings } from "../store/home/index.ts";
import { parseMemory } from "../store/index.ts";
import { findStoreFile, REVISIONS_FILE, readSavedRevisions, secretsInMemory } from "../store/maintenance.ts";
import { parseTurn, readSessionBody, sessionIdOf } from "../store/transcripts/index.ts";
import type { Breach, Survey } from "./survey.ts";
import { workingFilesWithSecrets } from "./working-files.ts";

function* allRevisions(survey: Survey): Generator<{ hash: string; content: Buffer }> {
  const saved = new Set<string>();
  for (const revision of survey.files.has(REVISIONS_FILE) ? readSavedRevisions(survey.root) : []) {
    saved.add(revision.hash);
    yield revision;
  }
  for (const [path, { hash, memory }] of survey.recorded) {
    const content = memory && !saved.has(hash) && survey.files.has(path) && findStoreFile(survey.root, path);
    if (content instanceof Buffer) yield { hash, content };
  }
}

function inMemories(survey: Survey, redact: Redactor): Breach[] {
  const found = new Map<string, Map<string, string[]>>();
  for (const { hash, content } of allRevisions(survey)) {
    const memory = parseMemory(content);
    const kinds = memory ? secretsInMemory(redact, memory) : [];
    if (memory && kinds.length > 0) found.set(memory.id, (found.get(memory.id) ?? new Map()).set(hash, kinds));
  }
  const current = new Set(found.size > 0 ? [...survey.recorded.values()].map(({ hash }) => hash) : []);
  return [...found].map(([id, revisions]) => {
    const place = [...revisions.keys()].some((hash) => current.has(hash)) ? id : `An earlier revision of ${id}`;
    return {
      message: `${place} holds a secret (${[...new Set([...revisions.values()].flat())].join(", ")}).`,
      remedy: `Replace the secret, and run \`kedge forget ${id} --purge --reason "Held a secret."\`. Then save again what is worth keeping.`,
    };
  });
}

function inTranscripts({ root, files }: Survey, redact: Redactor): Breach[] {
  return [...files].flatMap((path) => {
    const id = sessionIdOf(path);
    const file = join(root, path);
    const stats = id ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || stats.size > LIMITS.transcriptBytes) return [];
    const body = readSessionBody(path, readFileSync(file));
    const frames = body.kind === "frames" ? body.frames : [];
    const kinds = new Set(frames.flatMap((frame) => redact(parseTurn(frame)?.content ?? "").kinds));
    if (kinds.size === 0) return [];
    const remedy = `Replace the secret, and run \`kedge transcript purge ${id}\`.`;
    return { message: `The transcript ${id} holds a secret (${[...kinds].join(", ")}).`, remedy };
  });
}

function inRows({ reasons }: Survey, redact: Redactor): Breach[] {
  return reasons.flatMap(({ seq, reason }) => {
    const { kinds } = redact(reason);
    const remedy = "A row cannot be erased. Replace the secret, then run `kedge doctor --repair` to acknowledge it.";
    return kinds.length > 0 ? { message: `Row ${seq} holds a secret (${kinds.join(", ")}).`, remedy, seq } : [];
  });
}

function inWorkingFiles(survey: Survey, redact: Redactor): Breach[] {
  return workingFilesWithSecrets(survey, redact).map(({ file, kinds }) => ({
    message: `${redact(file).text} holds a secret (${[...new Set(kinds)].join(", ")}).`,
    remedy: "Replace the secret, then run `kedge doctor --repair` to redact that file.",
  }));
}

export function storedSecrets(survey: Survey): Breach[] {
  if (!survey.madeByKedge) return [];
  const redact = createRedactor(readSettings(survey.storePaths.home, survey.storePaths).redact);
  return [inMemories, inTranscripts, inRows, inWorkingFiles].flatMap((find) => find(survey, redact));
}
