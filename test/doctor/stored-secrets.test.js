import { expect, test } from "vitest";
import { createSandbox, readFiles } from "../support/sandbox.js";

test("doctor finds what would now be removed, never shows it, and its remedies remove it", () => {
  const box = createSandbox();
  const save = (text) => box.json(["remember", text]).id;
  const [live, edited] = [save("Invoices go to CUST-719361."), save("Refunds go to CUST-100002.")];
  const clean = save("Deploys run on Fridays.");
  box.json(["edit", edited, "--body", "Refunds go to the buyer."]);
  box.json(["transcript", "start", "talk"]);
  box.json(["transcript", "append", "Who is CUST-719363?"]);
  const { seq } = box.json(["forget", clean, "--reason", "CUST-200000 left."]);
  box.json(["config", "redact", JSON.stringify([{ name: "customer", pattern: "CUST-\\d{6}" }])]);

  const findings = () => box.json(["doctor"]).checks.find(({ id }) => id === "no-stored-secrets").findings;
  const found = findings();
  expect(found.map(({ message }) => message)).toEqual([
    `${live} holds a secret (customer).`,
    `An earlier revision of ${edited} holds a secret (customer).`,
    "The transcript talk holds a secret (customer).",
    `Row ${seq} holds a secret (customer).`,
  ]);

  expect(box.json(["transcript", "purge", "talk"]).code).toBe("NOT_ACCEPTED");
  for (const { remedy } of found.slice(0, 3)) {
    const words = /`kedge (.*)`/.exec(remedy)[1].match(/"[^"]*"|\S+/g);
    expect(box.json([...words.map((word) => word.replaceAll('"', "")), "--yes"]).exit_code).toBe(0);
  }
  const { plan } = box.json(["doctor", "--repair"]);
  box.json(["doctor", "--repair", "--digest", plan.digest, "--reason", "Replaced."]);
  expect(findings()).toEqual([]);
  expect(Object.values(readFiles(box.home)).filter((bytes) => bytes.includes("CUST-71936"))).toEqual([]);
});
