// Works out what `kedge doctor --repair` would move, redact, acknowledge and publish, for the owner to approve.
import { join, posix } from "node:path";
import type { Redactor } from "../model/redaction/redact.ts";
import { OWNER } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import { describedBy, isSidecar } from "../store/brain/index.ts";
import { realPath } from "../store/home/index.ts";
import { readStoreFile } from "../store/index.ts";
import {
  AccessRules,
  damageFault,
  faultError,
  findStoreFile,
  frozenError,
  IRREGULAR,
  strayNames,
} from "../store/maintenance.ts";
import { INVARIANTS } from "./invariants.ts";
import { causesOf, judge } from "./judge-invariants.ts";
import { laggingFiles } from "./ledger-breaches.ts";
import { storedSecrets } from "./secret-breaches.ts";
import type { Survey } from "./survey.ts";
import { workingFilesWithSecrets } from "./working-files.ts";

export interface RepairMove {
  from: string;
  to: string;
  hash: string;
}

export interface RepairPlan {
  moves: RepairMove[];
  /** Stray folders that the moves leave empty. */
  folders: string[];
  /** Faulty rows that stay as they are, and are no longer reported. */
  acknowledge: { seq: number; message: string }[];
  /** Logs, state and set-aside files whose secrets are removed where they lie. */
  redact: string[];
  /** Whether HEAD and the peaks must catch up with the ledger. */
  publish: boolean;
  /** What is out of place and will not be touched. */
  left: { path: string; reason: string }[];
  /** A hash of this plan and this store's path, by which the owner approves it. */
  digest: string;
}

/** Where each stray folder's files belong, under `memories/`. */
const HOMES = new Map([
  ["adrs", "decisions"],
  ["impl-plans", "projects"],
  ..."decisions facts people projects preferences drift refinements episodes"
    .split(" ")
    .map((name) => [name, name] as const),
]);

export function hasWork({ moves, folders, acknowledge, redact, publish }: RepairPlan): boolean {
  return publish || moves.length + folders.length + acknowledge.length + redact.length > 0;
}

/** True where a repair wrote the row and was interrupted before it moved the file. */
export function isRecorded({ recorded }: Survey, { from, to, hash }: RepairMove): boolean {
  return recorded.get(from)?.movedTo === to && recorded.get(to)?.hash === hash;
}

function homeOf(path: string, folder: string): string {
  const name = posix.basename(path);
  // A sidecar stays beside its file.
  const shard = sha256Hex(isSidecar(name) ? describedBy(name) : name);
  return `memories/${folder}/${shard.slice(0, 2)}/${shard.slice(2, 4)}/${name}`;
}

/** The move, or the reason why there can be none. */
function moveOf(survey: Survey, from: string, to: string, rules: AccessRules, redact: Redactor): RepairMove | string {
  const { root } = survey;
  if (!/^[\w./-]+\/\w[\w.-]*\.(md|json)$/.test(from)) return "only .md and .json files with plain names are moved";
  if (redact(from).kinds.length > 0) return "its name holds a secret, and would go on the ledger for good";
  const content = readStoreFile(root, from);
  if (!content || content === IRREGULAR) return "it is not a plain file of at most 1 MiB";
  const move = { from, to, hash: sha256Hex(content) };
  if (findStoreFile(root, to) || (survey.recorded.has(to) && !isRecorded(survey, move))) return `${to} is taken`;
  if (realPath(join(root, to)) !== join(root, to)) return `${to} leads through a link`;
  const denial = rules.denial(OWNER, from) ?? rules.denial(OWNER, to);
  return denial ? `${denial.yamlPath} does not allow the move` : move;
}

function planLayout(survey: Survey, redact: Redactor): Pick<RepairPlan, "moves" | "folders" | "left"> {
  const rules = new AccessRules(survey.root);
  const moves = new Map<string, RepairMove>();
  const folders: string[] = [];
  const left: RepairPlan["left"] = [];
  for (const name of strayNames(survey.root)) {
    const home = survey.files.has(name) ? undefined : HOMES.get(name);
    if (!home) {
      left.push({ path: name, reason: "Kedge does not know where it belongs" });
      continue;
    }
    const leftBefore = left.length;
    for (const path of [...survey.files].filter((file) => file.startsWith(`${name}/`)).sort()) {
      const to = homeOf(path, home);
      const move = moves.has(to) ? `${to} is taken` : moveOf(survey, path, to, rules, redact);
      if (typeof move === "string") left.push({ path, reason: move });
      else moves.set(to, move);
    }
    if (left.length === leftBefore) folders.push(name);
  }
  return { moves: [...moves.values()], folders, left };
}

/** Plans a repair, and changes nothing. It refuses a store that needs a person's judgement first. */
export function planRepair(survey: Survey, redact: Redactor): RepairPlan {
  const judged = judge(
    survey,
    INVARIANTS.filter(({ freezes, find }) => freezes || find === storedSecrets),
  );
  const needsHuman = causesOf(judged).find(({ state }) => state === "FROZEN_HUMAN");
  if (needsHuman) throw frozenError(needsHuman);
  const { damage } = survey.walk;
  if (damage && !survey.isUnfinished) throw faultError(damageFault(damage));
  const acknowledge = judged
    .flatMap(({ breaches = [] }) => breaches)
    .flatMap(({ seq, message }) => (seq === undefined ? [] : { seq, message }));
  const publish = !survey.isUnfinished && laggingFiles(survey).length > 0;
  const withSecrets = workingFilesWithSecrets(survey, redact).map(({ file }) => redact(file).text);
  const plan = { ...planLayout(survey, redact), acknowledge, redact: withSecrets, publish };
  return { ...plan, digest: sha256Hex(JSON.stringify([survey.root, plan])) };
}
