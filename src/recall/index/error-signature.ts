import { sha256Hex } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { IndexUpdater } from "../../store/index.ts";
import { errorLines } from "../fixes/error-lines.ts";

export const ERROR_TAG = "error:";
export const REMEDY_TAG = "remedy:";

/** Whether the command's exit status is that of something added after it, as in `npm test | tail`. */
export const hidesStatus = (command: string): boolean =>
  /(\| *(tail|head|cat|tee|grep|[Ss]elect|Tee|Out|findstr)|\|\| *true|(;|\|\|) *echo)\b/.test(command);

/**
 * A tag that is equal for one error on any day, machine or shell: times, numbers, folders, pushed branches and ids are
 * left out.
 */
export function signatureTag(line: string): string {
  const stable = line
    .toLowerCase()
    .replace(/^(\S*\b(ba|z|da)?sh: )((line )?\d+: )?/, "")
    .replace(/^[^\s:]+:\d+:\d+: /, "")
    .replace("npm err!", "npm error")
    .replace(/(?<=rejected\]) \S+ -> \S+/, "")
    .replace(/(?<![\w@.-])(?:[a-z]:)?[\\/][^\s'"`:]*[\\/]/g, "")
    .replace(/\b[\da-f]{7,}\b|\b\d+/g, "#");
  return ERROR_TAG + sha256Hex(stable).slice(0, 12);
}

/** The active fixes by the signature of the error that each one answers, which they carry as a tag. */
export const signatureIndex: IndexUpdater = {
  tables: [
    {
      name: "signatures",
      columns: ["doc INTEGER", "tag TEXT"],
      constraints: ["PRIMARY KEY (doc, tag)"],
      withoutRowid: true,
      indexes: { signatures_by_tag: "(tag)" },
    },
  ],
  begin: (db) => ({
    add(doc, { kind, tags }) {
      for (const tag of kind === "fix" ? tags : []) {
        if (tag.startsWith(ERROR_TAG)) db.run("INSERT OR IGNORE INTO signatures (doc, tag) VALUES (?, ?)", doc, tag);
      }
    },
    remove: (doc) => void db.run("DELETE FROM signatures WHERE doc = ?", doc),
    finish() {},
  }),
};

/** A tag that is equal for all duplicates of a remedy. `gist` is what they have in common. */
export const remedyTag = (gist: string): string => REMEDY_TAG + sha256Hex(gist).slice(0, 12);

/** The signatures of the errors in `output`, if any error has a fix. It is redacted first, as a fix's error was. */
export function signaturesIn(db: Database, output: string, redact: (text: string) => string): string[] {
  return db.get("SELECT 1 FROM signatures") ? errorLines(redact(output)).map(signatureTag) : [];
}

export const docsFixing = (db: Database, signature: string): number[] =>
  db.all<{ doc: number }>("SELECT doc FROM signatures WHERE tag = ?", signature).map(({ doc }) => doc);
