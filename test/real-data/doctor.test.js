import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failing } from "../doctor/support.js";
import { fixturePath } from "../support/fixtures.js";
import { createSandbox, readFiles } from "../support/sandbox.js";

function unpack(name) {
  const box = createSandbox({ init: false });
  execFileSync("tar", ["-xzf", fixturePath("fixtures", "brain-stores", `${name}.tar.gz`), "-C", box.root]);
  const root = join(box.root, "store");
  return { root, kedge: (...args) => box.json(["--store", root, ...args]) };
}

test.each([
  ["a-node-only", "FROZEN_HUMAN", ["manifest-validates-against-schema"]],
  ["b-python-full", "READY", []],
  ["c-consolidated", "READY", []],
  ["c2-pruned", "READY", []],
  ["d-stray-dirs", "FROZEN_RECOVERABLE", ["layout-root-canonical"]],
  ["e-head-behind", "READY", ["ledger-head-current"]],
  ["e2-head-and-peaks-behind", "FROZEN_RECOVERABLE", ["ledger-head-current", "ledger-tip-published"]],
  ["f-torn-tail", "READY", ["ledger-crc-tail"]],
  ["g-altered-row", "FROZEN_HUMAN", ["ledger-link-invariant"]],
])("%s is %s, and is left untouched", (name, state, ids) => {
  const { root, kedge } = unpack(name);
  const before = readFiles(root);
  const diagnosis = kedge("doctor");
  expect(failing(diagnosis)).toEqual(ids);
  expect(diagnosis).toMatchObject({ state, exit_code: state === "READY" ? 0 : 1 });
  expect(readFiles(root)).toEqual(before);
});

test.each(["d-stray-dirs", "e-head-behind", "e2-head-and-peaks-behind"])("%s is repaired", (name) => {
  const { kedge } = unpack(name);
  const { digest } = kedge("doctor", "--repair");
  const repaired = kedge("doctor", "--repair", "--digest", digest, "--reason", "Tidy up");
  expect(repaired).toMatchObject({ ok: true, applied: true, state: "READY" });
  expect(failing(repaired)).toEqual([]);
  expect(kedge("verify")).toMatchObject({ ok: true });
});
