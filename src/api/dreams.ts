// `store.dreams`: proposes how to tidy the store (merge, retire, verify), and applies or undoes those proposals.
import type { Verdict } from "../code/fresh/verdict.ts";
import { type DreamApplied, planApply } from "../dreams/apply.ts";
import type { Sources } from "../dreams/detector.ts";
import { readDiff } from "../dreams/diff-file.ts";
import { type Dreamt, dream } from "../dreams/dream.ts";
import { unmetPrecondition } from "../dreams/preconditions.ts";
import { type DreamUndone, planDreamUndo } from "../dreams/undo.ts";
import { ownerOnly } from "../model/caller.ts";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { Diff, DreamChoice, DreamInput, Proposal } from "../model/schemas/dream.ts";
import * as schemas from "../model/schemas/dream.ts";
import { writeOptionsSchema } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { OWNER } from "../model/vocabulary.ts";
import type { Project } from "../store/home/index.ts";
import type { DreamEntry, StoreEngine } from "../store/index.ts";
import { withState } from "./capture.ts";
import { CanonCheck } from "./memories/canon.ts";
import { judgeChanged } from "./memories/check.ts";
import { type ChangeOptions, change, type WriteOptions } from "./memories/writing.ts";
import type { Call, Request } from "./request.ts";

/** `outdated`: a memory that the proposal depends on has changed since the dream. */
export type ProposalState = "open" | "outdated" | "applied" | "undone";

export interface DreamReport extends Dreamt {
  finished_at: string;
  states: Record<string, ProposalState>;
}

export interface DreamSummary {
  dream_id: string;
  finished_at: string;
  /** How many of its proposals are in force, and how many were undone. */
  applied: number;
  undone: number;
}

function sourcesOf(request: Request, project: Project): Sources {
  const { engine, workspace } = request;
  const judged = new Map<string | undefined, Promise<Map<number, Verdict>>>();
  return {
    engine,
    project: workspace.hasCode ? project : undefined,
    verdicts(commit) {
      const verdicts = judged.get(commit) ?? judgeChanged(request, workspace.judgeOf(commit), Infinity);
      judged.set(commit, verdicts);
      return verdicts;
    },
    canon: () => (workspace.hasCode ? new CanonCheck(engine, project).matcher() : undefined),
    withState: (read) => withState(engine, read),
  };
}

function dreamNamed({ catalog }: StoreEngine, id: string | undefined): DreamEntry {
  const entry = catalog.dreams.find(id);
  if (entry) return entry;
  throw new KedgeError(
    "NOT_FOUND",
    id ? `There is no dream ${id}.` : "There has been no dream yet.",
    "Run `kedge dream`.",
  );
}

/** Proposals quote every agent's memories, so an isolated agent may not see them. */
function refuseIsolatedAgent({ engine, caller }: Request): void {
  if (engine.settings.isolate_agents) ownerOnly(caller, "see proposals while agents are isolated");
}

/** A dream looks over the whole store and only makes proposals. The owner applies them. */
export class Dreams {
  readonly #call: Call;
  readonly #project: Project;

  /** @internal */
  constructor(call: Call, project: Project) {
    this.#call = call;
    this.#project = project;
  }

  async run(input: DreamInput = {}, options: WriteOptions = {}): Promise<Dreamt> {
    const limits = validate(schemas.dreamSchema, input);
    const { dryRun = false } = validate(writeOptionsSchema, options);
    return this.#call(async (request) => {
      refuseIsolatedAgent(request);
      if (!dryRun) request.usage.readCommits();
      return dream(sourcesOf(request, this.#project), request.caller.agent ?? OWNER, limits, dryRun);
    }, options);
  }

  /** Every finished dream, newest first. One whose file is gone is listed too, since it can still be undone. */
  async list(): Promise<DreamSummary[]> {
    return this.#call(({ engine }) =>
      engine.read(() => {
        const { dreams } = engine.catalog;
        const summaries = dreams.all().map(({ dream_id, at_ms }) => {
          const states = [...dreams.appliedProposals(dream_id).values()];
          const undone = states.filter((state) => state === "undone").length;
          return { dream_id, finished_at: isoTime(at_ms), applied: states.length - undone, undone };
        });
        return summaries.reverse();
      }),
    );
  }

  /** A finished dream, and what has become of each of its proposals. */
  async show(input: Pick<DreamChoice, "dream_id"> = {}): Promise<DreamReport> {
    const { dream_id } = validate(schemas.dreamChoiceSchema.pick({ dream_id: true }), input);
    return this.#call(async (request) => {
      const { engine } = request;
      return engine.read(() => {
        refuseIsolatedAgent(request);
        const entry = dreamNamed(engine, dream_id);
        const diff = readDiff(engine.storePaths.root, entry);
        const done = engine.catalog.dreams.appliedProposals(entry.dream_id);
        const stateOf = (proposal: Proposal): ProposalState =>
          done.get(proposal.proposal_id) ?? (unmetPrecondition(engine, proposal, "ledger") ? "outdated" : "open");
        const states = Object.fromEntries(diff.proposals.map((proposal) => [proposal.proposal_id, stateOf(proposal)]));
        return { ...diff, diff_path: entry.path, finished_at: isoTime(entry.at_ms), states };
      });
    });
  }

  /** Applies all of the chosen proposals or none. Those that were applied before are skipped. */
  async apply(input: DreamChoice = {}, options?: ChangeOptions): Promise<DreamApplied> {
    const { dream_id, proposals } = validate(schemas.dreamChoiceSchema, input);
    return this.#call(async (request) => {
      ownerOnly(request.caller, "apply a dream's proposals");
      const { engine } = request;
      const read = (): Diff => readDiff(engine.storePaths.root, dreamNamed(engine, dream_id));
      return change(request, (memories) => planApply(memories, read(), proposals), options);
    }, options);
  }

  /** Reverses one proposal, or every applied proposal of a dream, according to the id. */
  async undo(id: string, options?: ChangeOptions): Promise<DreamUndone> {
    validate(schemas.dreamUndoSchema, { id });
    return this.#call(async (request) => {
      ownerOnly(request.caller, "undo a dream's proposals");
      return change(request, (memories) => planDreamUndo(memories, id), options);
    }, options);
  }
}
