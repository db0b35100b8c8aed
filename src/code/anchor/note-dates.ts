// Says in which commits to look for what an imported note claimed.
import type { Stated } from "../claims/claim.ts";
import type { Codebase } from "../claims/codebase.ts";
import { wordsOf } from "../claims/kinds.ts";
import { lastSeen } from "../claims/last-seen.ts";
import type { Text } from "../claims/text.ts";
import { git } from "../git/git.ts";
import { FileHistory } from "../instructions/history.ts";

/** What is known of where and when a note was written. */
export interface Origin {
  /** Its path, if it is in the project. */
  file?: string | undefined;
  created_at?: string | undefined;
}

export class NoteDates {
  readonly #code: Codebase;
  readonly #histories = new Map<string, FileHistory>();
  readonly #days = new Map<string, string[]>();

  constructor(code: Codebase) {
    this.#code = code;
  }

  commitsFor(text: Text, words: Stated, { file, created_at }: Origin): string[] {
    const { top, commit: head } = this.#code.tree;
    if (!head) return [];
    if (file !== undefined && this.#code.filesNamed(file.replace(/^.*\//, "")).includes(file)) {
      const note = { path: file, isGeneric: false };
      const history = this.#histories.get(file) ?? new FileHistory(top, head, [note]);
      this.#histories.set(file, history);
      const said = wordsOf(text, words);
      const commits = history.writtenAt(note, said, said);
      // A note that is not committed yet has no date in git.
      if (history.pathsOf(note).length > 0) return commits;
    }
    // Git's log shows the files and names that were removed, whatever the note's date, which may be its copy's.
    const isInLog = words.readings.some(({ kind }) => kind === "path" || kind === "name" || kind === "symbol");
    if (isInLog) return words.readings.flatMap((claim) => lastSeen(claim, this.#code) ?? []);
    const day = created_at?.slice(0, 10);
    if (!day || words.readings[0]?.kind === "flag") return [];
    const before = ["rev-list", "-1", "--first-parent", `--before=${day}T23:59:59Z`, head];
    const commits = this.#days.get(day) ?? git(top, before)?.match(/\w+/g) ?? [];
    this.#days.set(day, commits);
    return commits;
  }
}
