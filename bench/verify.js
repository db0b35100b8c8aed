import assert from "node:assert";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { appendFrames } from "../dist/ledger/append.js";
import { publishTip } from "../dist/ledger/head.js";
import { compactSegment, sealCurrent } from "../dist/ledger/rotate.js";
import { sealRows } from "../dist/ledger/seal.js";
import { EMPTY_TIP } from "../dist/ledger/tip.js";
import { sha256Hex } from "../dist/platform/hash.js";
import { extendSamples } from "../dist/store/audit/chain-samples.js";
import { storePathsOf } from "../dist/store/home/store-paths.js";
import { witnessAt, writeWitness } from "../dist/store/write/witness.js";
import { megabytes, ratio, takeTurns } from "./support/measure.js";

const BARE_HASHES = fileURLToPath(new URL("support/bare-hashes.js", import.meta.url));
const ROWS = 1_000_000;
const BATCH = 10_000;

function putRow(seq) {
  const content_sha256 = sha256Hex(String(seq));
  const id = `mem-${content_sha256.slice(-10)}`;
  const path = `memories/facts/${id.slice(4, 6)}/${id}.md`;
  return { actor: "claude", op: "put", path, content_sha256, extra: { id, kind: "fact" } };
}

/** Rows and a witness, as that many writes would leave them. `verify` reads nothing else. */
function writeLedger(storePaths) {
  let tip = EMPTY_TIP;
  let trail = [];
  while (tip.seq < ROWS) {
    const drafts = Array.from({ length: BATCH }, (_, index) => putRow(tip.seq + index));
    const sealed = sealRows(tip, drafts, BigInt(Date.now()) * 1_000_000n);
    appendFrames(storePaths.root, sealed.bytes);
    tip = sealed.tip;
    trail = extendSamples(trail, sealed.rows);
  }
  publishTip(storePaths.root, tip);
  writeWitness(storePaths.witness, { ...witnessAt(storePaths.root, tip), trail });
}

export async function verify(workspace) {
  const storePaths = storePathsOf(join(workspace.root, ".kedge"), join(workspace.root, "store"));
  writeLedger(storePaths);
  const args = ["verify", storePaths.root, "--json"];
  const reached = {};
  const keep = (name, output) => {
    const { tip_chain, root_hash } = JSON.parse(output);
    reached[name] = { tip_chain, root_hash };
  };
  const bare = () => keep("bare", workspace.node([BARE_HASHES, join(storePaths.root, "audit", "current.binlog")]));
  const ms = await takeTurns({ bare, kedge: () => keep("kedge", workspace.kedge(args)) }, 3);
  assert.deepStrictEqual(reached.kedge, reached.bare);
  const peak = workspace.kedgeMemory(args);

  sealCurrent(storePaths.root, "2026-01.binlog", new Date());
  await compactSegment(storePaths.root, "2026-01.binlog", () => {});
  return [
    ratio("kedge verify of 1,000,000 rows, against a bare loop of the same hashes", ms.kedge, ms.bare, 2),
    megabytes("kedge verify of 1,000,000 rows", peak, 200),
    megabytes("kedge verify of 1,000,000 compacted rows", workspace.kedgeMemory(args), 200),
  ];
}
