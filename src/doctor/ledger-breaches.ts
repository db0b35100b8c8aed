// The checks of a store's ledger: its chain and rows, and whether the witness, HEAD, peaks and tree heads match it.
import { dirname } from "node:path";
import { valueOrDamage } from "../ledger/damage.ts";
import { readHead, readPeaks } from "../ledger/head.ts";
import { pushLeaf } from "../ledger/merkle.ts";
import { isMutation } from "../ledger/row.ts";
import { walkLedger } from "../ledger/walk.ts";
import { KedgeError } from "../model/errors.ts";
import { isErasing } from "../store/erasure/index.ts";
import { realPath, storesFolder } from "../store/home/index.ts";
import { damageFault, faultError, type SeqRange } from "../store/maintenance.ts";
import { fileOfTornRow } from "./file-breaches.ts";
import type { Breach, Survey } from "./survey.ts";

const PEAKS = "audit/mmr/peaks.bin";

const whereWalkEnded = ({ walk }: Survey): string[] => [`audit/${walk.position.segment}`];
const isInHome = ({ storePaths }: Survey): boolean =>
  dirname(storePaths.root) === realPath(storesFolder(storePaths.home));

export function brokenChain(survey: Survey): Breach[] {
  const { damage } = survey.walk;
  return damage && !damage.atTail ? [{ message: damageFault(damage).message, paths: whereWalkEnded(survey) }] : [];
}

export function tornTail(survey: Survey): Breach[] {
  const { damage, tip } = survey.walk;
  if (!damage?.atTail) return [];
  const file = fileOfTornRow(survey);
  const lost = file ? ` They may have been the row of ${file}, which has none.` : "";
  return [{ message: `The bytes after row ${tip.seq} are not a row: ${damage.reason}.${lost}` }];
}

export function unfinishedWrite({ isUnfinished, storePaths }: Survey): Breach[] {
  return isUnfinished || isErasing(storePaths) ? [{ message: "The last write was interrupted." }] : [];
}

export function witnessMismatch(survey: Survey): Breach[] {
  const { witness, madeByKedge } = survey;
  // Accepting a ledger publishes HEAD again.
  const paths = ["HEAD", ...whereWalkEnded(survey)];
  if (!witness && madeByKedge && isInHome(survey)) {
    return [{ message: "This machine has lost its record of writing the store.", paths }];
  }
  if (!witness?.fault) return [];
  const { message, remedy } = faultError(witness.fault);
  return [{ message, remedy, paths }];
}

export function unacceptedRows(survey: Survey): Breach[] {
  const { witness, madeByKedge, recorded } = survey;
  if (!witness) {
    return madeByKedge && !isInHome(survey) ? [{ message: "This machine has no record of writing the store." }] : [];
  }
  const latestRows = new Set([...recorded.values()].map(({ seq }) => seq));
  const changedAFile = ([first, last]: SeqRange): boolean => {
    for (let seq = first; seq <= last; seq++) if (latestRows.has(seq)) return true;
    return false;
  };
  return witness.foreign
    .filter(changedAFile)
    .map(([first, last]) => ({ message: `Another program changed files in rows ${first} to ${last}.` }));
}

export function wrongHead({ root, walk: { tip } }: Survey): Breach[] {
  const head = valueOrDamage(() => readHead(root));
  const breach = (message: string): Breach[] => [{ message, paths: ["HEAD", "audit/current.binlog"] }];
  if (head instanceof KedgeError) return breach(head.message);
  if (head === undefined) return tip.seq > 0 ? breach(`HEAD is missing, but the ledger has ${tip.seq} rows.`) : [];
  return head > tip.seq ? breach(`HEAD says ${head}, but the ledger ends at row ${tip.seq}.`) : [];
}

function peaksAt({ root, walk: { tip } }: Survey, rows: number): string[] {
  if (rows === tip.seq) return tip.peaks;
  const peaks: string[] = [];
  walkLedger(root, { visit: ({ seq, payload }) => seq <= rows && pushLeaf(peaks, seq, payload) });
  return peaks;
}

export function wrongPeaks(survey: Survey): Breach[] {
  const found = valueOrDamage(() => readPeaks(survey.root));
  const paths = [PEAKS, "audit/current.binlog"];
  if (found instanceof KedgeError) return [{ message: found.message, paths }];
  if (!found || found.peaks.join() === peaksAt(survey, found.seq).join()) return [];
  return [{ message: `${PEAKS} does not match the rows.`, paths }];
}

export function wrongTreeHeads({ heads, witness }: Survey): Breach[] {
  const paths = ["HEAD", "audit/sth", ...heads.all.map(({ path }) => path)];
  return heads.faults(witness).map(({ message }) => ({ message, paths }));
}

/** HEAD and the peaks, where they are behind. The format lets the next append mend a HEAD that lacks one row. */
export function laggingFiles({ root, walk: { tip } }: Survey): (Breach & { healsItself: boolean })[] {
  const reached = { HEAD: valueOrDamage(() => readHead(root)), [PEAKS]: valueOrDamage(() => readPeaks(root)?.seq) };
  return Object.entries(reached)
    .filter(([, seq]) => typeof seq === "number" && seq < tip.seq)
    .map(([path, seq]) => ({
      message: `${path} is at row ${seq}, behind the ledger's ${tip.seq}.`,
      paths: [path],
      healsItself: path === "HEAD" && seq === tip.seq - 1,
    }));
}

export const headOneBehind = (survey: Survey): Breach[] => laggingFiles(survey).filter((lag) => lag.healsItself);
export const unpublishedRows = (survey: Survey): Breach[] => laggingFiles(survey).filter((lag) => !lag.healsItself);

export function malformedRows(survey: Survey): Breach[] {
  return survey.malformedRows.map((seq) => ({ message: `Row ${seq} lacks a field that every row has.`, seq }));
}

export function dreamRowsWithoutIds({ dreamRows }: Survey): Breach[] {
  return dreamRows.flatMap(({ seq, op, extra }) => {
    if (!isMutation(op) && op !== "dream.proposal_applied") return [];
    const missing = ["dream_id", "proposal_id"].filter((field) => !extra[field]);
    return missing.length > 0 ? { message: `Row ${seq} (${op}) has no ${missing.join(" and no ")}.`, seq } : [];
  });
}
