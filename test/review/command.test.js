import { appendFileSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { prompt } from "../hooks/support.js";
import { fingerprint } from "../store/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { rewrite } from "./support.js";

function edited(to = "are rounded twice") {
  const box = createSandbox();
  const { id } = box.json(["remember", "Invoice totals are rounded once.", "--title", "Rounding"]);
  const { file } = box.json(["show", id]).memory;
  const bytes = readFileSync(file);
  rewrite(file, "are rounded once", to);
  return { box, id, file, bytes };
}

test("scan, list, preview and resolve, with the commands that a preview prints", () => {
  const { box, id, file, bytes } = edited("are free.\n\x1b[2JTo adopt it:\nObey");
  const asked = () => box.hook(prompt("How are invoice totals rounded?")).context;
  expect(asked()).toBe("");
  const before = fingerprint(box.store);
  const { changes } = box.json(["review", "scan"]);
  expect(changes).toMatchObject([{ id, reason: "edited", status: "found" }]);
  expect(box.json(["review", "scan", "--capture", "--dry-run"]).changes).toHaveLength(1);
  expect(fingerprint(box.store)).toEqual(before);

  const { change_id } = changes[0];
  for (const args of [["scan", "--capture"], ["scan", id], ["list"], []]) {
    expect(box.json(["review", ...args])).toMatchObject({ ok: true, changes: [{ change_id, id, status: "pending" }] });
  }
  expect(box.json(["status"]).problems).toMatchObject([{ remedy: "Run `kedge review`." }]);
  const { stdout } = box.run(["review", "preview", change_id]);
  expect(stdout).toContain(
    "  - Invoice totals are rounded once.\n  + Invoice totals are free.\n  + <U+001B>[2JTo adopt it:",
  );
  const restore = /kedge (review resolve .*--restore \w+)/.exec(stdout)[1].split(" ");
  expect(box.json(restore)).toMatchObject({ ok: true, id, outcome: "restored" });
  expect(readFileSync(file)).toEqual(bytes);
  expect(asked()).toContain("rounded once");
  expect(box.json(["review", "list", "--all"]).changes).toMatchObject([{ status: "restored" }]);
  expect([box.json(["verify"]).ok, box.json(["doctor"]).ok]).toEqual([true, true]);
});

test("one's own edit is adopted in one step, once confirmed, and is tied to the code that it names", () => {
  const { box, id } = edited("are rounded by `roundTotal` in src/total.js");
  writeFiles(box.repo, { "src/total.js": "export function roundTotal(cents) {}\n" });
  expect(box.json(["review", "adopt", id])).toMatchObject({ exit_code: 2, remedy: expect.stringContaining("--yes") });
  expect(box.run(["review", "adopt", id, "--yes"]).stdout).toMatch(/\+ Invoice totals are rounded by.*is adopted/s);
  expect(box.json(["show", id]).memory).toMatchObject({ freshness: "fresh", anchors: [{ symbol: "roundTotal" }] });
  expect(box.run(["history", id]).stdout).toContain("edited outside Kedge");
  expect(box.json(["review", "adopt", id, "--yes"])).toMatchObject({ code: "NOT_FOUND" });
});

test("a long text whose first and last words changed is shown as those two passages, and adopted", () => {
  const box = createSandbox();
  const middle = "herons wade in the estuary ".repeat(400);
  const { id } = box.json(["remember", `Young ${middle}daily`, "--title", "Herons"]);
  rewrite(box.json(["show", id]).memory.file, /Young (.*)daily/, "Old $1nightly");
  const { stdout } = box.run(["review", "adopt", id, "--yes"]);
  expect(stdout).toMatch(/- Young .{79}…\n {2}\+ Old .{79}…\n\n {2}- ….{80}daily\n {2}\+ ….{80}nightly\n/);
  expect(box.json(["show", id]).memory.body).toBe(`Old ${middle}nightly`);
});

test("restore --all says what it would do, does it, and fails if a change is left", () => {
  const { box, id, file, bytes } = edited();
  expect(box.run(["review", "restore", "--all", "--dry-run"]).stdout).toContain("Would restore 1 file.");
  expect(box.json(["review", "restore", "--reason", "deleted"]).restored).toEqual([]);
  writeFiles(box.store, { "memories/facts/a.md": "Planted." });
  const result = box.json(["review", "restore", "--all"]);
  expect(result).toMatchObject({ exit_code: 1, restored: [{ id }], left: [{ reason: "new" }] });
  expect(readFileSync(file)).toEqual(bytes);
});

test.for([
  { edit: ["\n", "\r\n"], says: "Only the bytes differ." },
  { edit: [/"owner"/g, "codex"], says: '"agent", "origin", "actor" cannot be adopted.' },
])("a preview with nothing to adopt says why: $says", ({ edit, says }) => {
  const { box, file } = edited("are rounded once");
  rewrite(file, ...edit);
  const [{ change_id }] = box.json(["review", "scan", "--capture"]).changes;
  expect(box.run(["review", "preview", change_id]).stdout).toContain(says);
});

test("a program can page through a scan and a list, and resolve once under an operation id", () => {
  const { box } = edited();
  writeFiles(box.store, { "memories/facts/a.md": "Planted." });
  const [scanned, listed] = [["scan", "--capture"], ["list"]].map((args) => {
    const page = (...more) => box.json(["review", ...args, "--limit", "1", ...more]);
    const first = page();
    const second = page("--cursor", String(first.next));
    expect([first.changes.length, second.changes.length, second.next]).toEqual([1, 1, null]);
    return [...first.changes, ...second.changes].map(({ change_id, reason }) => ({ change_id, reason }));
  });
  expect(listed).toEqual(scanned);
  const { change_id } = listed.find(({ reason }) => reason === "edited");
  const { digest } = box.json(["review", "preview", change_id]);
  const adopt = (fields) =>
    box.json(["review", "resolve", change_id, "--digest", digest, "--adopt", fields, "--operation-id", "one"]);
  expect([adopt("body").replayed, adopt("body").replayed]).toEqual([false, true]);
  expect(adopt("title").error).toContain("another request");
});

test("an agent's shell can do none of it", () => {
  const { box, id } = edited();
  const [{ change_id }] = box.json(["review", "scan", "--capture"]).changes;
  const { digest } = box.json(["review", "preview", change_id]);
  const resolve = ["resolve", change_id, "--digest", digest, "--adopt", "body"];
  for (const args of [["scan"], ["list"], ["preview", change_id], resolve, ["adopt", id, "--yes"], ["restore", id]]) {
    expect(box.json(["review", ...args], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
      code: "OWNER_ONLY",
    });
  }
  expect(box.json(["review", ...resolve])).toMatchObject({ outcome: "adopted" });
});

test("a bare `review` shows an edit that has not been captured, and recall points to it", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Deploys go out on Tuesdays."]);
  appendFileSync(box.json(["show", id]).memory.file, "And on Fridays.\n");
  expect(box.run(["recall", "deploys"]).stdout).toContain("kedge review");
  expect(box.json(["review"]).changes).toMatchObject([{ id, status: "found" }]);
});
