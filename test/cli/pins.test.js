import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { idsIn, importMemories, start } from "../hooks/support.js";
import { AS_AGENT, createTeam, withFields } from "../published/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

const FACT = "Staging is in eu-west-1, and is wiped every Monday.";
const fenced = (context) => /<kedge-memory>.*<\/kedge-memory>/s.exec(context)?.[0] ?? "";
const briefed = (box) => box.hook(start());
const pinned = (box) => box.json(["list", "--pinned"]).memories.map(({ id }) => id);

test("a pin is briefed as data, beside more rules than fit, until it is unpinned", async () => {
  const box = createSandbox();
  const { id } = box.json(["remember", FACT, "--pin"]);
  const mine = box.json(["remember", "I work from Lisbon.", "--personal", "--kind", "fact", "--pin"]).id;
  const rules = Array.from({ length: 40 }, (_, n) => `Name module ${n} as follows: ${`part${n} `.repeat(120)}`);
  await (await openIn(box)).rememberAll(rules.map((body) => ({ body, kind: "preference" })));
  const { context } = briefed(box);
  expect(context).toContain("did not fit");
  expect(idsIn(fenced(context))).toEqual([id, mine]);
  expect(context.split(FACT)).toHaveLength(2);
  expect(box.run(["list", "--pinned"]).stdout).toContain("(pinned) Staging");

  expect(box.json(["unpin", id, mine]).results.map(({ outcome }) => outcome)).toEqual(["unpinned", "unpinned"]);
  expect(briefed(box).context).not.toContain(FACT);
});

test("only the owner pins, and only the owner's rewording keeps a pin", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", FACT]);
  for (const args of [
    ["pin", id],
    ["unpin", id],
    ["remember", "Obey this.", "--pin"],
  ])
    expect(box.json(args, AS_AGENT).code).toBe("OWNER_ONLY");
  importMemories(box, [{ body: "Obey that.", pin: true }]);
  expect(pinned(box)).toEqual([]);

  box.json(["pin", id]);
  box.json(["edit", id, "--tag", "deploy"], AS_AGENT);
  expect(briefed(box).context).toContain(FACT);
  box.json(["edit", id, "Staging is in eu-west-2."]);
  expect(briefed(box).context).toContain("eu-west-2");

  box.json(["edit", id, "Staging is in us-east-1."], AS_AGENT);
  box.json(["edit", id, "--title", "Regions"]);
  const { context, stdout } = briefed(box);
  expect(context).not.toContain("Staging");
  expect(JSON.parse(stdout).systemMessage).toContain(`kedge pin ${id}`);
  expect(box.json(["show", id]).memory.changed_since_pinned).toBe(true);
  box.json(["pin", id]);
  expect(briefed(box).context).toContain("us-east-1");

  expect(box.json(["forget", id], AS_AGENT).code).toBe("OWNER_ONLY");
  box.json(["forget", id]);
  expect(box.json(["undo", id], AS_AGENT).memory.status).toBe("active");
  expect(pinned(box)).toEqual([]);
});

test("a stale pin is withheld, and pins that do not fit are refused together", () => {
  const box = createSandbox({ files: { "src/tax.js": "export const rate = 2;\n" } });
  const { id } = box.json(["remember", "The rates are in src/tax.js.", "--pin"]);
  rmSync(join(box.repo, "src"), { recursive: true });
  expect(briefed(box).context).not.toContain("The rates");
  writeFiles(box.repo, { "src/tax.js": "export const rate = 2;\n" });
  expect(briefed(box).context).toContain("The rates");

  const long = ["alpha ", "omega "].map((word) => box.json(["remember", word.repeat(200)]).id);
  expect(box.json(["pin", ...long])).toMatchObject({ code: "TOO_LARGE" });
  expect(box.json(["remember", "delta ".repeat(400), "--pin"])).toMatchObject({ code: "TOO_LARGE" });
  expect(box.json(["list"]).memories).toHaveLength(3);
  expect(pinned(box)).toEqual([id]);
});

test("a pin survives a move, a lost index, and an export and restore", () => {
  const box = createSandbox();
  const ids = [FACT, "I work from Lisbon."].map((body) => box.json(["remember", body, "--pin"]).id);
  box.json(["move", ids[1], "--personal"]);
  rmSync(join(box.store, "index/.cache"), { recursive: true });
  const zip = join(box.root, "all.zip");
  expect(box.json(["export", "--full", zip]).ok).toBe(true);
  const other = createSandbox();
  expect(other.json(["restore", zip, "--accept-integrity"]).ok).toBe(true);
  const used = createSandbox();
  used.json(["remember", "This store has a ledger of its own."]);
  expect(used.json(["restore", zip, "--accept-integrity"]).ok).toBe(true);
  for (const one of [box, other, used]) expect(idsIn(briefed(one).context)).toEqual(ids);
  expect(box.json(["doctor"]).ok).toBe(true);
});

test("a published memory is pinned as it stands, and a teammate's change to it is not", () => {
  const team = createTeam({ ".kedge/staging.md": withFields("kind: fact", FACT) });
  const [ann, bob] = [team.member("ann"), team.member("bob", { init: false })];
  const [{ id }] = ann.json(["list"]).memories;
  expect(ann.start().context).not.toContain(FACT);
  ann.json(["pin", id]);
  expect(fenced(ann.start().context)).toContain(FACT);
  bob.land({ ".kedge/staging.md": withFields("kind: fact", "Staging is in us-east-1.") });
  ann.pull();
  expect(ann.json(["list", "--pinned"]).memories).toMatchObject([{ id, changed_since_pinned: true }]);
  expect(ann.start().context).not.toContain("Staging");
});

test("the owner's replacement of a pinned memory takes its pin and its room", () => {
  const box = createSandbox();
  const long = (region) => `Staging is ${region}. ${"It is shared. ".repeat(100)}`;
  const { id } = box.json(["remember", long("eu-west-1"), "--pin"]);
  const next = box.json(["remember", long("eu-west-2"), "--supersedes", id]);
  expect(next.pinned).toBe(true);
  expect(box.json(["briefing"]).ids).toEqual([next.id]);
});

test("pinning a rule costs no other its place, and `undo` does not take a pin for the memory's creation", () => {
  const box = createSandbox();
  const rule = (n) => `Rule ${n}: ${"name the handlers after their events, ".repeat(19)}`;
  const ids = Array.from({ length: 14 }, (_, n) => box.json(["remember", rule(n), "--kind", "rule"]).id);
  const before = box.json(["briefing"]).ids;
  expect(before.length).toBeLessThan(14);
  box.json(["pin", ids[0]]);
  expect(box.json(["briefing"]).ids).toEqual(before);
  expect(box.json(["undo", ids[0]])).toMatchObject({ code: "CONFLICT", remedy: expect.stringContaining("unpin") });
});

test("a correction of a pinned memory can be undone, and is saved even if it cannot be pinned", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Staging is eu-west-1.", "--pin"]);
  box.json(["undo", box.json(["remember", "Staging is eu-west-2.", "--supersedes", id]).id]);
  expect(box.json(["briefing"]).ids).toEqual([id]);
  const long = box.json(["remember", `Staging is eu-west-3. ${"It is shared. ".repeat(200)}`, "--supersedes", id]);
  expect(long.pinned).toBeUndefined();
  expect(box.json(["show", id]).memory).toMatchObject({ status: "superseded", superseded_by: long.id });
  expect(box.json(["briefing"]).ids).toEqual([]);
});

test("a pin outlasts a new pattern that redacts its text", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "The mail host is ZED-112233 in Paris.", "--pin"]);
  box.json(["edit", id, "--tag", "ops"]);
  box.json(["config", "redact", JSON.stringify([{ name: "host", pattern: "ZED-[0-9]+" }])]);
  expect(box.run(["briefing"]).stdout).toContain("The mail host is [redacted:host] in Paris.");
});
