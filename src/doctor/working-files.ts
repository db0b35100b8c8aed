// Secrets in the files that are neither memories nor history, and so can be redacted where they lie.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import type { Redactor } from "../model/redaction/redact.ts";
import { readIfPresent, replaceFile } from "../platform/durable.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { rewriteSessionTexts, sessionTexts } from "../store/erasure/index.ts";
import { Log, type StorePaths } from "../store/home/index.ts";
import { readStoreFile, stateOrCopy } from "../store/index.ts";
import { redactFile, stateFile } from "../store/maintenance.ts";
import { isSetAside } from "./file-breaches.ts";
import type { Survey } from "./survey.ts";

interface WorkingFile {
  file: string;
  kinds: string[];
  redactInPlace(): void;
}

function stateDatabase(storePaths: StorePaths, log: Log, redact: Redactor): WorkingFile[] {
  const file = stateFile(storePaths);
  if (!existsSync(file)) return [];
  function use<Result>(work: (db: Database) => Result): Result {
    const db = stateOrCopy(storePaths, log.info, LIMITS.lockWaitMs);
    try {
      return work(db);
    } finally {
      db.close();
    }
  }
  const commandsIn = (db: Database): string[] =>
    db.all<{ command: string }>("SELECT DISTINCT command FROM task_runs").map(({ command }) => command);
  function redactRows(db: Database): void {
    db.transaction(() => {
      rewriteSessionTexts(db, (text) => redact(text).text);
      for (const command of commandsIn(db)) {
        if (redact(command).kinds.length > 0) db.run("DELETE FROM task_runs WHERE command = ?", command);
      }
    });
    db.compact();
  }
  const texts = use((db) => [...sessionTexts(db), ...commandsIn(db)]);
  return [{ file, kinds: texts.flatMap((text) => redact(text).kinds), redactInPlace: () => use(redactRows) }];
}

/** Each line is an entry of its own, and says nothing of the next. */
function logFile(file: string, redact: Redactor): WorkingFile {
  const lines = (readIfPresent(file)?.toString() ?? "").split("\n").map((line) => redact(line));
  const redactInPlace = (): void => replaceFile(file, lines.map(({ text }) => text).join("\n"));
  return { file, kinds: lines.flatMap(({ kinds }) => kinds), redactInPlace };
}

function setAsideFiles({ root, files }: Survey, redact: Redactor): WorkingFile[] {
  return [...files].flatMap((path) => {
    const bytes = isSetAside(path) && readStoreFile(root, path);
    if (!(bytes instanceof Buffer)) return [];
    const file = join(root, path);
    const { text, kinds } = redactFile(redact, bytes);
    return { file, kinds, redactInPlace: () => replaceFile(file, text) };
  });
}

export function workingFilesWithSecrets(survey: Survey, redact: Redactor): WorkingFile[] {
  if (!survey.madeByKedge) return [];
  const log = new Log(survey.storePaths.state, redact);
  return [
    ...stateDatabase(survey.storePaths, log, redact),
    ...[log.file, `${log.file}.1`].map((file) => logFile(file, redact)),
    ...setAsideFiles(survey, redact),
  ].filter(({ kinds }) => kinds.length > 0);
}
