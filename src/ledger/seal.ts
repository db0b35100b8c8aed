import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { canonicalJson } from "./canonical.ts";
import { computeChain, findChain, payloadEnding } from "./chain.ts";
import { HEADER_BYTES, writeHeader } from "./frame.ts";
import { pushLeaf } from "./merkle.ts";
import type { RowDraft } from "./row.ts";
import { EMPTY_TIP, type Tip } from "./tip.ts";

interface SealedRows {
  bytes: Buffer;
  tip: Tip;
  /** Each `offset` is that of the row's header within `bytes`. */
  rows: { seq: number; chain: string; offset: number }[];
}

const USUAL_FRAME_BYTES = 640;

/** Turns drafts into the frames that follow `tip`, all with the same time. It touches no file. */
export function sealRows(tip: Tip, drafts: readonly RowDraft[], tsNs: bigint): SealedRows {
  if (BigInt.asUintN(64, tsNs) !== tsNs) {
    const remedy = "Give a time between the years 1970 and 2553.";
    throw new KedgeError("INVALID_INPUT", `The ledger cannot record the time ${tsNs} ns.`, remedy);
  }
  let { seq, chain } = tip;
  const peaks = [...tip.peaks];
  const rows: SealedRows["rows"] = [];
  let bytes = Buffer.alloc(drafts.length * USUAL_FRAME_BYTES);
  let offset = 0;
  for (const draft of drafts) {
    const text = unchainedPayload(draft, chain, tsNs);
    const end = offset + HEADER_BYTES + checkedLength(text);
    if (end > bytes.length) bytes = Buffer.concat([bytes], Math.max(end, 2 * bytes.length));
    const payload = bytes.subarray(offset + HEADER_BYTES, end);
    payload.write(text);
    const chainAt = findChain(payload) as number;
    chain = computeChain(payload, chainAt, chain);
    payload.write(chain, chainAt, "latin1");
    seq++;
    writeHeader(bytes, offset, { seq, tsNs, payload });
    pushLeaf(peaks, seq, payload);
    rows.push({ seq, chain, offset });
    offset = end;
  }
  return { bytes: bytes.subarray(0, offset), tip: { seq, chain, peaks }, rows };
}

/** The canonical payload, with zeros holding the place of its own chain. */
function unchainedPayload(draft: RowDraft, previousChain: string, tsNs: bigint): string {
  const { actor, content_sha256, extra, op, path } = draft;
  // The Python verifier drops such keys before hashing, and would call the row broken.
  if (Object.keys(extra).some((key) => key.startsWith("_"))) {
    throw new KedgeError(
      "INVALID_INPUT",
      'The ledger cannot record a field that starts with "_".',
      "Rename the field.",
    );
  }
  return (
    `{"actor":${canonicalJson(actor)},"chain":"${EMPTY_TIP.chain}","content_sha256":${canonicalJson(content_sha256)}` +
    `,"extra":${canonicalJson(extra)},"op":${canonicalJson(op)},"path":${canonicalJson(path)}` +
    payloadEnding(previousChain, tsNs)
  );
}

function checkedLength(payload: string): number {
  const length = Buffer.byteLength(payload);
  if (length > LIMITS.rowBytes) {
    const message = `The ledger row is ${length} bytes long; the limit is ${LIMITS.rowBytes}.`;
    throw new KedgeError("TOO_LARGE", message, "Keep the data in a file and record its hash.");
  }
  return length;
}
