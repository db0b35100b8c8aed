// Anchors queued findings within a deadline. One that cannot be finished is set aside, and in the end saved with less.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { OutOfTime } from "../../code/deadline.ts";
import { Workspace } from "../../code/workspace.ts";
import { toKedgeError } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { standingText } from "../../recall/decisions/decision-text.ts";
import { proseIn } from "../extract/episode.ts";
import type { Finding } from "../extract/finding.ts";
import type { Capture } from "../sessions/read-session.ts";
import { type Queued, setTries } from "./pending.ts";

/** A hook has the first try, and refreshes the others. */
const FULL_TRIES = 3;
/** What cannot be set aside gets this long, even after the deadline. */
const GRACE_MS = 500;

export class FindingAnchorer {
  readonly #capture: Capture;
  readonly #deadline: number;
  readonly #isPatient: boolean;
  /** By work tree and deadline, so that a batch lists and searches each tree only once. */
  readonly #workspaces = new Map<string, Workspace>();
  readonly #graceEnd = Date.now() + GRACE_MS;

  constructor(capture: Capture, deadline: number, isPatient: boolean) {
    this.#capture = capture;
    this.#deadline = deadline;
    this.#isPatient = isPatient;
  }

  /** Undefined if the finding has been set aside. A fix has no anchors, since it is about the machine and its tools. */
  async anchor({ finding, tries }: Queued, mayWait: boolean): Promise<Anchor[] | undefined> {
    const { type, body, files = [] } = finding;
    if (type === "fix" || type === "rewind") return [];
    const prose = type === "episode" ? proseIn(body) : type === "decision" ? standingText(body) : undefined;
    const fullTries = this.#isPatient ? FULL_TRIES : 1;
    if (tries < fullTries) {
      const deadline = mayWait ? this.#deadline : Math.max(this.#deadline, this.#graceEnd);
      const anchors = await this.#try(finding, tries, deadline, (workspace) =>
        prose === undefined ? workspace.anchor(finding) : workspace.anchorEpisode(prose, files),
      );
      if (anchors || mayWait) return anchors;
    }
    this.#capture.engine.log.info(`A captured ${type} was saved without a search of the code, which took too long.`);
    if (files.length === 0 || tries > FULL_TRIES) return [];
    const toFiles = (workspace: Workspace) => workspace.anchorEpisode("", files);
    return (await this.#try(finding, tries, Date.now() + GRACE_MS, toFiles)) ?? [];
  }

  close(): void {
    for (const workspace of this.#workspaces.values()) workspace.close({ keep: true });
  }

  /** The try is counted before it begins, because the process may be killed during it. */
  async #try(finding: Finding, tries: number, deadline: number, work: (workspace: Workspace) => Promise<Anchor[]>) {
    const { engine, state } = this.#capture;
    setTries(state, finding, tries + 1);
    const anchors = await work(this.#workspaceOf(finding, deadline)).catch((error) => {
      if (error instanceof OutOfTime) return undefined;
      // Code that cannot be read, as in a work tree that has been removed, must not hold up the queue.
      engine.log.error(`A captured ${finding.type} could not be anchored. ${toKedgeError(error).message}`);
      return [];
    });
    // A store that is locked now must not count against it.
    if (anchors) setTries(state, finding, tries);
    return anchors;
  }

  #workspaceOf({ top }: Finding, deadline: number): Workspace {
    const root = { top, cwd: top, hasGit: existsSync(join(top, ".git")) };
    const workspace = this.#workspaces.get(deadline + top) ?? new Workspace(this.#capture.engine, root, deadline);
    this.#workspaces.set(deadline + top, workspace);
    return workspace;
  }
}
