import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createSandbox, inState, readFiles } from "../support/sandbox.js";

test("doctor finds what would now be removed, never shows it, and its remedies remove it", () => {
  const box = createSandbox();
  const save = (text) => box.json(["remember", text]).id;
  const [live, edited] = [save("Invoices go to CUST-719361."), save("Refunds go to CUST-100002.")];
  const clean = save("Deploys run on Fridays.");
  box.json(["edit", edited, "--body", "Refunds go to the buyer."]);
  box.json(["transcript", "start", "talk"]);
  box.json(["transcript", "append", "Who is CUST-719363?"]);
  const { seq } = box.json(["forget", clean, "--reason", "CUST-200000 left."]);
  const keyed = box.json(["remember", "Pays late.", "--key", "CUST-719364"]).id;
  appendFileSync(box.json(["show", save("Prices are net.")]).memory.file, "Ask CUST-719365.\n");
  box.json(["review", "scan", "--capture"]);
  const prompt = { conversation_id: "c", workspace_roots: [box.repo], prompt: "Why did CUST-719366 leave?" };
  box.run(["hook", "cursor"], { input: JSON.stringify({ hook_event_name: "beforeSubmitPrompt", ...prompt }) });
  appendFileSync(inState(box, "kedge.log"), "2026-01-01T00:00:00Z error No such customer: CUST-719367\n");
  box.json(["show", live]);
  box.json(["config", "redact", JSON.stringify([{ name: "customer", pattern: "CUST-\\d{6}" }])]);

  expect(JSON.stringify(box.json(["status"]))).not.toContain("CUST-");
  const findings = () => box.json(["doctor"]).checks.find(({ id }) => id === "no-stored-secrets").findings;
  const found = findings();
  expect(found.map(({ message }) => message)).toEqual([
    `${live} holds a secret (customer).`,
    `An earlier revision of ${edited} holds a secret (customer).`,
    `${keyed} holds a secret (customer).`,
    "The transcript talk holds a secret (customer).",
    `Row ${seq} holds a secret (customer).`,
    ...["state.sqlite", "kedge.log", ".md.q"].map((name) => expect.stringContaining(`${name} holds a secret`)),
  ]);

  expect(box.json(["transcript", "purge", "talk"]).code).toBe("NOT_ACCEPTED");
  for (const { remedy } of found.slice(0, 4)) {
    const words = /`kedge (.*)`/.exec(remedy)[1].match(/"[^"]*"|\S+/g);
    expect(box.json([...words.map((word) => word.replaceAll('"', "")), "--yes"]).exit_code).toBe(0);
  }
  const { plan } = box.json(["doctor", "--repair"]);
  box.json(["doctor", "--repair", "--digest", plan.digest, "--reason", "Replaced."]);
  expect(findings()).toEqual([]);
  expect(Object.values(readFiles(box.home)).filter((bytes) => bytes.includes("CUST-71936"))).toEqual([]);
});

test("the fingerprints in a memory's file are not taken for secrets", () => {
  const box = createSandbox({ files: { "a.js": "export const MAX_TRIES = 3;\n" } });
  const { id } = box.json(["remember", "`MAX_TRIES` is 3.", "--key", "tries"]);
  appendFileSync(box.json(["show", id]).memory.file, "The proxy needs that.\n");
  box.json(["review", "scan", "--capture"]);
  const [change] = box.json(["review", "list"]).changes;
  expect(box.json(["review", "preview", change.change_id])).toMatchObject({ redacted: [] });
});
