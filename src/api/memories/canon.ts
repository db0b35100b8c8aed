// Finds the memories that only repeat canon: the project's instruction files, such as CLAUDE.md and AGENTS.md.
import { mayAffectCanon, readCanon, seemsToHaveCanon } from "../../code/canon/read.ts";
import { repeatedFile } from "../../code/canon/repeats.ts";
import { changedAtHead, findHead } from "../../code/map/head.ts";
import { KedgeError } from "../../model/errors.ts";
import { RepoIndex } from "../../recall/repo-index/repo-index.ts";
import { markOf, readStamp, recipeOf, type Stamp } from "../../recall/repo-index/stamp.ts";
import type { Project } from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";

/** `repeats_canon` names the instruction file that already says all that the memory says, if one does. */
export type WithCanon<Result> = Result & { repeats_canon: string | null };

type Statements = { statement: string; file: string }[];

/** Tells which memories only repeat canon. It writes nothing, and keeps what it has read until the head moves. */
export class CanonCheck {
  readonly #engine: StoreEngine;
  readonly #project: Project;
  #known: { version: string; files: Map<string, string[]> } | undefined;

  constructor(engine: StoreEngine, project: Project) {
    this.#engine = engine;
    this.#project = project;
  }

  /** Labels each result by the text at its position. */
  label<Result>(results: Result[], texts: { body: string }[]): WithCanon<Result>[] {
    const fileSaying = this.matcher();
    return results.map((result, index) => ({
      ...result,
      repeats_canon: fileSaying?.(texts[index]?.body ?? "") ?? null,
    }));
  }

  /** Names the file that says all of a text. Undefined where there is no canon. */
  matcher(): ((text: string) => string | undefined) | undefined {
    const files = this.#filesByStatement();
    return files.size > 0 ? (text) => repeatedFile(text, (key) => files.get(key) ?? []) : undefined;
  }

  labelOne<Result>(result: Result, text: { body: string }): WithCanon<Result> {
    return this.label([result], [text])[0] as WithCanon<Result>;
  }

  #filesByStatement(): Map<string, string[]> {
    const { settings, storePaths } = this.#engine;
    const mark = markOf(this.#project, settings);
    const stamp = readStamp(storePaths.root, settings);
    const version = [mark, stamp?.mark, recipeOf(settings)].join();
    if (this.#known?.version === version) return this.#known.files;
    const stored =
      stamp &&
      (stamp.mark === mark || this.#isStillRight(stamp)) &&
      (stamp.canon.length === 0 ? [] : RepoIndex.read(storePaths.root, (index) => index.statements()));
    const files = new Map<string, string[]>();
    for (const { statement, file } of stored || this.#fromGit())
      files.set(statement, [...(files.get(statement) ?? []), file]);
    this.#known = { version, files };
    return files;
  }

  /** Most commits leave the instructions alone, and seeing that takes no listing of the whole repository. */
  #isStillRight({ head }: Stamp): boolean {
    if (!head || !seemsToHaveCanon(this.#project.top)) return false;
    const changed = changedAtHead(this.#project, this.#engine.settings.integration_branch, head.commit);
    return changed !== undefined && !changed.some(mayAffectCanon);
  }

  /** Reads the statements from git, for as long as the stored index is missing or out of date. */
  #fromGit(): Statements {
    try {
      const head =
        seemsToHaveCanon(this.#project.top) && findHead(this.#project, this.#engine.settings.integration_branch);
      if (typeof head !== "object") return [];
      return readCanon(head, (text) => this.#engine.redact(text).text).files.flatMap(({ path, passages }) =>
        passages.flatMap(({ statements }) => statements.map((statement) => ({ statement, file: path }))),
      );
    } catch (error) {
      // A git that fails must not make a saved memory look refused.
      if (error instanceof KedgeError) return [];
      throw error;
    }
  }
}
