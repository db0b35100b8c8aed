// `kedge adopt`: previews another tool's BRAIN store, then takes over its ledger, in a copy or in place.

import { join } from "node:path";
import { pathWithin } from "../../code/tree/work-tree.ts";
import { type CodeRoot, Workspace } from "../../code/workspace.ts";
import { readManifest } from "../../doctor/survey.ts";
import { withEngine } from "../../doctor/with-engine.ts";
import { createDenylist } from "../../model/denylist.ts";
import { KedgeError } from "../../model/errors.ts";
import { type OnProgress, startStep } from "../../model/progress.ts";
import { createRedactor } from "../../model/redaction/redact.ts";
import { OWNER } from "../../model/vocabulary.ts";
import {
  checkManifest,
  chosenSettings,
  isUnmade,
  keyedHash,
  readSettings,
  type StorePaths,
  storePathsOf,
  storesFolder,
} from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import { ensureStore, leaseRefusal, readWitness } from "../../store/maintenance.ts";
import { bringSettings } from "../carried-settings.ts";
import { isStore } from "../import/formats/store.ts";
import { type Adoption, carriesOn, readAdoption, writeAdoption } from "./adoption-state.ts";
import { convertFiles } from "./convert.ts";
import { inspectSource, notAMemory } from "./inspect-source.ts";
import { changedSincePreview } from "./snapshot.ts";
import { claimLedger, copyLedger } from "./take-ledger.ts";

const ADOPT_OP = "store.adopt";

export interface AdoptOptions {
  /** The hash that the preview gave. Without it, nothing is written. */
  snapshot?: string | undefined;
  /** The owner's statement that no other tool writes to the store any more. Nothing can prove it. */
  writersStopped?: boolean | undefined;
  inPlace?: boolean | undefined;
  onProgress?: OnProgress;
}

interface AdoptionPlace {
  source: StorePaths;
  /** The store that commands would use here, and whether it was named instead of being the project's. */
  usual: StorePaths | undefined;
  isNamed: boolean;
  code: CodeRoot | undefined;
}

const hasRows = (storePaths: StorePaths): boolean =>
  !isUnmade(storePaths) && readWitness(storePaths.witness)?.tip.seq !== 0;

/** The usual store while it is empty, and else a new one, whose name a second run finds again. */
function newRoot(
  { source, usual, isNamed }: AdoptionPlace,
  snapshot: string,
  ledger: Pick<Adoption, "rows" | "tip_chain">,
): StorePaths {
  const isFree = (storePaths: StorePaths): boolean =>
    !hasRows(storePaths) || (readAdoption(storePaths)?.snapshot === snapshot && carriesOn(storePaths.root, ledger));
  const storePaths =
    usual && (isNamed || isFree(usual))
      ? usual
      : storePathsOf(source.home, join(storesFolder(source.home), snapshot.slice(0, 16)));
  if (pathWithin(source.root, storePaths.root) !== undefined) {
    throw new KedgeError(
      "INVALID_INPUT",
      "The new root is the source, or is inside it.",
      "Name another, or add --in-place.",
    );
  }
  if (!isUnmade(storePaths)) checkManifest(storePaths.root);
  if (isFree(storePaths)) return storePaths;
  const remedy = "Name a new folder, or add the memories to that store with `kedge import`.";
  throw new KedgeError("CONFLICT", `The store at ${storePaths.root} already has a ledger.`, remedy);
}

function checkSource({ root }: StorePaths, unfinished: Adoption | undefined): void {
  if (!isStore(root)) {
    throw new KedgeError(
      "STORE_ABSENT",
      `There is no store at ${root}.`,
      "Name the folder that holds HEAD and audit/.",
    );
  }
  if (!readManifest(root)?.kedge) return;
  const remedy = unfinished
    ? `Finish its adoption: add --in-place --writers-stopped --snapshot ${unfinished.snapshot}`
    : "Use it with --store, after `kedge accept` if it was moved. `kedge import` copies its memories.";
  throw new KedgeError("CONFLICT", `The store at ${root} is already Kedge's.`, remedy);
}

function checkApproval({ snapshot, problems }: Pick<Adoption, "snapshot" | "problems">, options: AdoptOptions): void {
  const blocker = problems.find(({ blocks }) => blocks);
  if (blocker) throw new KedgeError("STORE_DAMAGED", `The store cannot be adopted. ${blocker.message}`, blocker.effect);
  if (options.snapshot !== snapshot) throw changedSincePreview();
  if (options.writersStopped) return;
  const remedy =
    "Stop them, then add --writers-stopped. That is your statement, not proof: Kedge cannot see every writer.";
  throw new KedgeError("NOT_ACCEPTED", "Adopting needs your word that the store's other writers have stopped.", remedy);
}

async function finish(
  engine: StoreEngine,
  code: CodeRoot | undefined,
  adoption: Adoption,
  onProgress: OnProgress,
): Promise<Adoption> {
  const { snapshot, in_place, rows, counts } = adoption;
  const extra = { snapshot, in_place, writers_stopped: "stated by the owner" };
  const row = { actor: OWNER, op: ADOPT_OP, path: "", content_sha256: "", extra };
  await engine.write((plan) => plan.nextSeq === rows + 1 && plan.record(row), { urgent: true });
  const workspace = new Workspace(engine, code);
  const refused = await convertFiles(
    engine,
    workspace,
    adoption,
    startStep(onProgress, "Adopting files", counts.memories + counts.forgotten),
  ).finally(() => workspace.close({ keep: true }));
  writeAdoption(engine.storePaths, { ...adoption, problems: [], applied: true });
  // A file's name may hold a secret.
  const redact = (text: string): string => engine.redact(text).text;
  const foreseen = adoption.problems.map(({ message }) => message);
  const unforeseen = [...refused].flatMap(([path, refusal]) => {
    const [problem, start] = [notAMemory(path, refusal), `${redact(path)} `];
    return foreseen.some((one) => one.startsWith(start)) ? [] : { ...problem, message: redact(problem.message) };
  });
  return { ...adoption, problems: [...adoption.problems, ...unforeseen], applied: true };
}

export async function adopt(place: AdoptionPlace, options: AdoptOptions): Promise<Adoption> {
  const { source, usual, code } = place;
  const { inPlace = false, onProgress } = options;
  const begun = readAdoption(source);
  const unfinished = begun?.in_place && !begun.applied ? begun : undefined;
  // An adoption in place changes its source, so a second run goes by what the first one noted.
  if (unfinished && inPlace && options.snapshot && readManifest(source.root)?.kedge) {
    checkApproval(unfinished, options);
    return withEngine(source, (engine) => finish(engine, code, unfinished, onProgress));
  }
  checkSource(source, unfinished);

  startStep(onProgress, "Checking the store");
  const settings = [readSettings(source.home, usual), ...(inPlace ? [readSettings(source.home, source)] : [])];
  const screen = {
    redact: createRedactor(settings.flatMap(({ redact }) => redact)),
    refuseDenied: createDenylist(settings.flatMap(({ denylist }) => denylist)),
    keyedHash: (text: string) => keyedHash(source, text),
  };
  const inspection = inspectSource(source, screen);
  const { snapshot, counts, problems, survey } = inspection;
  const { seq: rows, chain } = survey.walk.tip;
  const ledger = { rows, tip_chain: rows > 0 ? chain : null };
  const storePaths = inPlace ? source : newRoot(place, snapshot, ledger);
  const where = {
    source: source.root,
    store: storePaths.root,
    in_use: storePaths.root === usual?.root,
    in_place: inPlace,
  };
  const preview: Adoption = {
    ...where,
    snapshot,
    ...ledger,
    counts,
    problems,
    applied: false,
  };
  if (options.snapshot === undefined) return preview;

  checkApproval(preview, options);
  const leased = leaseRefusal(source.root);
  if (leased) throw leased;
  // The adopted store serves this project too, so it gets the project's settings wherever it lies.
  if (usual) await bringSettings(storePaths, chosenSettings(source.home, usual));
  writeAdoption(storePaths, preview);
  if (inPlace) await claimLedger(storePaths, inspection);
  else await ensureStore(storePaths);
  return withEngine(storePaths, async (engine) => {
    await engine.locked(async (lock) => {
      await engine.settle(lock);
      if (carriesOn(storePaths.root, ledger) && (inPlace || engine.witness.tip.seq > 0)) return;
      if (engine.witness.tip.seq > 0)
        throw new KedgeError("CONFLICT", `${storePaths.root} was written to meanwhile.`, "Preview it again.");
      await copyLedger(engine, lock, inspection);
    });
    return finish(engine, code, preview, onProgress);
  });
}
