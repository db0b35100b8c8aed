import type { Frame } from "../../ledger/frame.ts";
import type { Tip } from "../../ledger/tip.ts";
import { type Verification, verifyLedger } from "../../ledger/verify.ts";
import { KedgeError } from "../../model/errors.ts";
import type { StorePaths } from "../home/store-paths.ts";
import type { Fault, Witness } from "../write/witness.ts";
import { Divergence, explainCut } from "./divergence.ts";
import { faultError } from "./inspect-ledger.ts";
import { TreeHeads } from "./tree-heads.ts";

export interface AuditOptions {
  /** A public key, in hex, that must have signed every tree head. */
  key?: string | undefined;
  /** A commit may be unfinished, and the rows are known to fit the witness, so only the tree heads are checked. */
  isMidCommit?: boolean;
  visit?: ((frame: Frame) => void) | undefined;
}

/** Checks the rows, then compares them with the witness, HEAD, the peaks and the tree heads. It only reads. */
export function auditLedger(
  storePaths: StorePaths,
  witness: Witness | undefined,
  { key, visit, isMidCommit }: AuditOptions = {},
): { tip: Tip; heads: TreeHeads; stalePeaks: number | undefined } {
  const heads = new TreeHeads(storePaths);
  const divergence = witness && new Divergence(witness);
  const { tip, problem, stalePeaks } = verifyLedger(storePaths.root, (frame, reached) => {
    divergence?.see(frame.seq, frame.chain);
    heads.see(reached);
    visit?.(frame);
  });
  if (!isMidCommit) requireSoundRows(storePaths.root, problem, divergence?.fault(storePaths.root, tip.seq));
  const [headFault] = heads.faults(witness);
  if (headFault) throw faultError(headFault);
  if (key) requireSigner(heads, key);
  return { tip: isMidCommit && witness ? witness.tip : tip, heads, stalePeaks };
}

function requireSoundRows(root: string, problem: Verification["problem"], divergence: Fault | undefined): void {
  if (problem?.seq !== undefined) {
    throw faultError(explainCut(root, { kind: "damaged", seq: problem.seq, message: problem.message }));
  }
  if (divergence) throw faultError(divergence);
  if (!problem) return;
  const { message, remedy = "If the rows are right, run `kedge accept`." } = problem;
  throw new KedgeError("LEDGER_DAMAGED", message, remedy);
}

function requireSigner(heads: TreeHeads, key: string): void {
  const signatures = new Set(heads.signedBy(key).map(({ head }) => head?.signature));
  const other = heads.all.find((stored) => !signatures.has(stored.head?.signature) || heads.faultOf(stored, key));
  if (heads.all.length > 0 && !other) return;
  const message = other ? `${other.path} is not signed by that key.` : "The store has no tree head to check.";
  throw new KedgeError("TREE_HEAD_INVALID", message, "Check the key. If it is right, do not trust this copy.");
}
