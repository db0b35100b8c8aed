// `store.review()`: the owner's API to find, preview and resolve changes that were made to files outside Kedge.
import { KedgeError, refuseIfCancelled } from "../model/errors.ts";
import type { Anchor } from "../model/schemas/memory.ts";
import type { ChangeListInput, ResolveInput, RestoreInput, ScanInput } from "../model/schemas/review.ts";
import * as schemas from "../model/schemas/review.ts";
import { validate } from "../model/schemas/validate.ts";
import { hasOwnTitle } from "../model/text.ts";
import { type ChangeList, findChange, listChanges, type OutsideChange } from "../review/outside-changes.ts";
import { inspectChange, type Preview } from "../review/preview.ts";
import { chosenValues, earlierAnswer, inspectAsPreviewed, planResolution, type Resolved } from "../review/resolve.ts";
import { type RestoredFiles, releaseIdentical, restore } from "../review/restore.ts";
import { capture, describeFinding, type Permit, type Scanned, scanPage } from "../review/scan.ts";
import { Watcher, type WatchTimes } from "../review/watcher.ts";
import { takeRole } from "../store/home/index.ts";
import type { ChangeOptions } from "./memories/writing.ts";
import type { Call, Request } from "./request.ts";

/** What an authorizer is asked about. */
export interface ReviewAct {
  action: "scan" | "capture" | "list" | "preview" | "adopt" | "restore" | "discard";
  change_id?: string;
  id?: string | null;
}

export interface ReviewOptions extends ChangeOptions {
  /** Can only restrict: anything but `true` refuses the act. A write asks again just before it commits. */
  authorize?: ((act: ReviewAct) => boolean) | undefined;
}

export type WatchOptions = WatchTimes & Pick<ReviewOptions, "authorize">;

/** A body that is adopted is tied to the code as it is now, like one that is edited. */
async function anchorsFor({ engine, workspace }: Request, input: ResolveInput): Promise<Anchor[] | undefined> {
  const { adopt } = input;
  if (!adopt) return undefined;
  const inspected = await engine.read(() =>
    earlierAnswer(engine, input) ? undefined : inspectAsPreviewed(engine, input),
  );
  if (!inspected) return undefined;
  const head = inspected.revisions[0]?.memory;
  const { body, title = head && hasOwnTitle(head) ? head.title : undefined } = chosenValues(inspected, adopt);
  return body === undefined
    ? undefined
    : workspace.anchor({ title, key: head?.key, body }, undefined, head?.anchors ?? []);
}

/** Manages outside changes. Only the owner's store issues one, and its link to that store is private and cannot be copied. */
export class Review {
  readonly #run: Call;
  readonly #watchers = new Set<Watcher>();
  #isRevoked = false;

  /** @internal */
  constructor(run: Call) {
    this.#run = run;
  }

  /**
   * Compares one page of files with the ledger. With `capture`, it quarantines those that differ. A quarantined file
   * that has the recorded bytes again is released.
   */
  async scan(input: ScanInput = {}, options: ReviewOptions = {}): Promise<Scanned> {
    const { capture: isCapture, ...wanted } = validate(schemas.scanSchema, input);
    this.#permit(options, { action: "scan" });
    return this.#run(async ({ engine }) => {
      if (!options.dryRun && !wanted.cursor) await releaseIdentical(engine, options.signal);
      const { findings, ...page } = await scanPage(engine, wanted, options.signal);
      if (!isCapture) return { changes: findings.map((finding) => describeFinding(engine, finding)), ...page };
      const { changes, unavailable } = await capture(engine, findings, this.#permitCapture(options), options);
      return { changes, ...page, unavailable: [...page.unavailable, ...unavailable] };
    }, options);
  }

  /** The captured changes that wait for the owner, oldest first. */
  async list(input: ChangeListInput = {}, options: ReviewOptions = {}): Promise<ChangeList> {
    const wanted = validate(schemas.changeListSchema, input);
    this.#permit(options, { action: "list" });
    return this.#run(({ engine }) => engine.read(() => listChanges(engine, wanted)));
  }

  /** What a change would do, and what can be restored instead. */
  async preview(changeId: string, options: ReviewOptions = {}): Promise<Preview> {
    const { change_id } = validate(schemas.changeIdSchema, { change_id: changeId });
    this.#permit(options);
    return this.#run(({ engine }) =>
      engine.read(() => {
        this.#permit(options, { action: "preview", change_id, id: findChange(engine, change_id).id });
        return inspectChange(engine, change_id).preview;
      }),
    );
  }

  /** Does exactly what was previewed under `digest`, or refuses. */
  async resolve(input: ResolveInput, options: ReviewOptions = {}): Promise<Resolved> {
    const wanted = validate(schemas.resolveSchema, input);
    const { change_id, adopt } = wanted;
    const action = adopt ? "adopt" : wanted.restore ? "restore" : "discard";
    this.#permit(options);
    return this.#run(async (request) => {
      const { engine, caller } = request;
      const act: ReviewAct = { action, change_id, id: await engine.read(() => findChange(engine, change_id).id) };
      this.#permit(options, act);
      const anchors = await anchorsFor(request, wanted);
      return engine.write((plan) => {
        const resolved = planResolution(engine, plan, caller, wanted, anchors);
        this.#permit(options, act);
        return resolved;
      }, options);
    }, options);
  }

  /** Puts the recorded bytes back, in quarantine or not. What they replace is kept, so it needs no preview. */
  async restore(input: RestoreInput, options: ReviewOptions = {}): Promise<RestoredFiles> {
    const wanted = validate(schemas.restoreSchema, input);
    this.#permit(options, { action: "scan" });
    const permit = ({ change_id, id }: OutsideChange) => this.#permit(options, { action: "restore", change_id, id });
    return this.#run(({ engine }) => restore(engine, wanted, permit, options), options);
  }

  /** Captures outside changes as they are made, until it is closed. A store has one watcher at most. */
  async watch({ authorize, ...rest }: WatchOptions = {}): Promise<Watcher> {
    const times = validate(schemas.watchTimesSchema, rest);
    this.#permit({ authorize }, { action: "scan" });
    return this.#run(async ({ engine }) => {
      engine.refuseIfReadOnly();
      const release = await takeRole(engine.storePaths, "watcher");
      const watcher = new Watcher(engine, this.#permitCapture({ authorize }), release, times);
      this.#watchers.add(watcher);
      if (this.#isRevoked) await watcher.close();
      return watcher;
    });
  }

  /** Ends the capability, also for a write that has not yet committed, and stops its watcher. */
  async revoke(): Promise<void> {
    this.#isRevoked = true;
    await Promise.all([...this.#watchers].map((watcher) => watcher.close()));
  }

  #permitCapture(options: ReviewOptions): Permit {
    return (findings) => {
      for (const { change_id, recorded } of findings) {
        this.#permit(options, { action: "capture", change_id, id: recorded?.id ?? null });
      }
    };
  }

  #permit(options: ReviewOptions, act?: ReviewAct): void {
    validate(schemas.reviewOptionsSchema, options);
    if (act && options.authorize && options.authorize({ ...act }) !== true) {
      const remedy = "An authorizer allows an act by returning true, at once.";
      throw new KedgeError("OWNER_ONLY", `The authorizer did not allow this ${act.action}.`, remedy);
    }
    refuseIfCancelled(options.signal);
    if (!this.#isRevoked) return;
    throw new KedgeError("OWNER_ONLY", "This review capability has ended.", "Ask an open store for another.");
  }
}
