import { sha256Hex } from "../ledger/hash.ts";
import { oneLine, shorten, visible } from "../model/text.ts";
import type { Follower } from "../store/catalog.ts";
import type { Database } from "../store/sqlite.ts";

const MOST_LINES = 30;
const LINE_CHARS = 240;
/** "Permission denied" alone is the error of too many causes. */
const FEWEST_WORDS = 3;
const TAG = "error:";
/** Marks a fix that only puts a name right. It is told when its error appears, and not in advance. */
export const SLIP_TAG = "misnamed";

const SOUNDS_WRONG =
  /error|exception|\bERR\b|ERR_|\bE[A-Z]{4,}\b|fatal|panic|fail|cannot|can't|could ?n[o']t|unable|must |not (set|found|recogni|supported|installed|defined|permitted|allowed|a )|no such|no (module|rule|matching)|denied|refused|rejected\]|declined|unknown|unrecogni|unsupported|invalid|illegal|missing|requires?d?\b|does not exist|timed out/i;
/** Lines that the same tool prints for every kind of failure. */
const SAYS_NOTHING =
  /complete log|to see a list|^traceback|^at |^throw |^raise |^file "|exit(ed with)? (code|status)|lifecycle|command failed|^make.*error \d+$|^warn|^npm warn|^npm (error|err!)( (code|errno|syscall|path|workspace|location|command) .*| npm \w+)?$|^\W*\d+ (errors?|failed|problems?)|^\W*fail \d+$|^[>$] |^node\.js v|^(build|tests?) failed\W*$/i;
/** A tool's summing up, after or before the line that gives the cause. */
const SUMS_UP =
  /failed to push some refs|could not read from remote|^hint:|^husky - |could not compile|aborting due to|ld returned \d|build failed (with|in) |subprocess-exited-with-error|error originates from a subprocess|errors? during collection/i;

/** The lines of a failed command's output that say what went wrong, in order. If none sounds like it, its last words. */
export function errorLines(output: string): string[] {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: colours start with one
  const plain = output.replace(/\x1b\[[\d;]*\w/g, "");
  const lines = plain
    .split(/[\r\n]+/)
    .map((line) => oneLine(visible(line.slice(0, 4 * LINE_CHARS))))
    .filter((line) => !SAYS_NOTHING.test(line) && !SUMS_UP.test(line) && line.split(" ").length >= FEWEST_WORDS);
  const telling = [...new Set(lines.filter((line) => SOUNDS_WRONG.test(line)))];
  const chosen = telling.length > 0 ? telling.slice(0, MOST_LINES) : lines.slice(-1);
  return chosen.map((line) => shorten(line, LINE_CHARS));
}

/** Whether the command's exit status is that of something added after it, as in `npm test | tail`. */
export const hidesStatus = (command: string): boolean =>
  /(\| *(tail|head|cat|tee|grep)|\|\| *true|(;|\|\|) *echo)\b/.test(command);

/** The same for an error on another day, machine or shell: times, numbers, folders, pushed branches and ids are left out. */
export function signatureTag(line: string): string {
  const stable = line
    .toLowerCase()
    .replace(/^(\S*\b(ba|z|da)?sh: )((line )?\d+: )?/, "")
    .replace("npm err!", "npm error")
    .replace(/(?<=rejected\]) \S+ -> \S+/, "")
    .replace(/(?<![\w@.-])(?:[a-z]:)?[\\/][^\s'"`:]*[\\/]/g, "")
    .replace(/\b[\da-f]{7,}\b|\b\d+/g, "#");
  return TAG + sha256Hex(stable).slice(0, 12);
}

/** The active fixes by the signature of the error that each one answers, which they carry as a tag. */
export const signatureIndex: Follower = {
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
        if (tag.startsWith(TAG) || tag === SLIP_TAG)
          db.run("INSERT OR IGNORE INTO signatures (doc, tag) VALUES (?, ?)", doc, tag);
      }
    },
    remove: (doc) => void db.run("DELETE FROM signatures WHERE doc = ?", doc),
    finish() {},
  }),
};

/** The fixes for any error in `output`. It is redacted first, as it was when the fix was captured. */
export function docsFixing(db: Database, output: string, redact: (text: string) => string): number[] {
  if (!db.get("SELECT 1 FROM signatures")) return [];
  const tags = JSON.stringify(errorLines(redact(output)).map(signatureTag));
  const sql = "SELECT DISTINCT doc FROM signatures WHERE tag IN (SELECT value FROM json_each(?))";
  return db.all<{ doc: number }>(sql, tags).map(({ doc }) => doc);
}

/** A condition on `m`, the memories. */
export const IS_NO_SLIP = `NOT EXISTS (SELECT 1 FROM signatures s WHERE s.doc = m.doc AND s.tag = '${SLIP_TAG}')`;

export const errorsFixedBy = (db: Database, doc: number): string[] =>
  db.all<{ tag: string }>("SELECT tag FROM signatures WHERE doc = ?", doc).map(({ tag }) => tag);
