// Verifies a page of the hub's log against the pinned key and the entries seen before, so that a rewrite shows.

import { merkleRoot, pushLeaf } from "../ledger/merkle.ts";
import type { TreeRoot } from "../ledger/proof.ts";
import { isSignedBy } from "../ledger/tree-head.ts";
import { KedgeError } from "../model/errors.ts";
import { type Entry, entrySchema, type LogPage } from "../model/hub/messages.ts";
import { sha256Hex } from "../platform/hash.ts";
import type { Marks } from "./sync-state.ts";

export interface CheckedRow {
  entry: Entry;
  current: boolean;
  content: string | null;
  owner?: string | undefined;
}

/** The rows of a page, and the tree after them. */
export interface CheckedPage extends Pick<Marks, "position" | "peaks"> {
  rows: CheckedRow[];
}

const REMEDY =
  "Nothing more is taken from it or sent to it. Ask whoever runs the hub. If they restored a backup, " +
  "`kedge hub join --reset` trusts it afresh and sends again what it has lost.";

export const rewritten = (sign: string): KedgeError =>
  new KedgeError("HUB_REWRITTEN", `The hub's log has been rewritten: ${sign}.`, REMEDY);

/** The largest tree that this store has seen. */
export function treeOf({ position, peaks, floor }: Marks): TreeRoot {
  return floor && floor.tree_size > position ? floor : { tree_size: position, root_hash: merkleRoot({ peaks }) };
}

function parseEntry(text: string): Entry {
  try {
    return entrySchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new KedgeError("HUB_FAILED", "The hub's log has an entry that cannot be read.", "Upgrade Kedge.", { cause });
  }
}

/**
 * Adds the page's entries to the tree that this store already has. If that gives the signed root, the hub's log begins
 * with the one seen before, which is all that a consistency proof would say. `knownSize` counts acknowledgements too.
 */
export function checkPage(
  page: LogPage,
  { position, peaks: before, floor }: Pick<Marks, "position" | "peaks" | "floor">,
  { publicKey, knownSize }: { publicKey: string; knownSize: number },
): CheckedPage {
  const { head, log_size } = page;
  if (!isSignedBy(head, publicKey)) throw rewritten("it is not signed by the key that was pinned on joining");
  if (log_size < knownSize) {
    const message = `The hub has been rolled back: its log had ${knownSize} entries, and now has ${log_size}.`;
    throw new KedgeError("HUB_ROLLED_BACK", message, REMEDY);
  }
  const peaks = [...before];
  for (const [index, { entry }] of page.rows.entries()) {
    const seq = position + index + 1;
    pushLeaf(peaks, seq, Buffer.from(entry));
    if (seq === floor?.tree_size && merkleRoot({ peaks }) !== floor.root_hash)
      throw rewritten("it is not the log seen before");
  }
  const reached = position + page.rows.length;
  if (head.tree_size !== reached || head.root_hash !== merkleRoot({ peaks }) || reached > log_size) {
    throw rewritten("its signed head does not follow from the entries seen before");
  }
  if (reached === position && reached < log_size) throw rewritten(`it does not give entry ${reached + 1}`);
  const rows = page.rows.map(({ entry: text, current, content, owner }, index) => {
    const entry = parseEntry(text);
    const isWhole = !current || entry.op !== "put" || (content !== null && sha256Hex(content) === entry.hash);
    if (entry.seq !== position + index + 1 || !isWhole)
      throw rewritten(`entry ${position + index + 1} is not what was signed`);
    return { entry, current, content, owner };
  });
  return { rows, position: reached, peaks };
}
