import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { failedChecks, refusalOf, storeWith } from "./support.js";

const MARA = { body: "Mara owns billing.", kind: "person" };

test.for([
  { when: "with the text", give: (store) => store.remember({ ...MARA, consent: true }) },
  {
    when: "with the text again",
    give: (store) => store.remember(MARA).then(() => store.remember({ ...MARA, consent: true })),
  },
  { when: "by an edit", give: (store) => store.remember(MARA).then(({ id }) => store.edit(id, { consent: true })) },
])("consent given $when is stated as the format wants, once", async ({ give }) => {
  const { storePaths, store } = await storeWith();
  const { id } = await give(store);
  const { consent } = parse(readFileSync((await store.show(id)).file, "utf8").split("---\n")[1]);
  expect(consent.has_consent).toBe(true);
  const note = `meta/consent/${consent.consent_event}.md`;
  expect(await store.readFile(note)).toBeDefined();
  expect(await store.edit(id, { consent: true })).toMatchObject({ outcome: "unchanged" });
  rmSync(join(storePaths.root, note));
  await store.edit(id, { consent: true });
  expect(await failedChecks(store)).toEqual([]);
});

test("only the owner gives consent, and can undo it", async () => {
  const { storePaths, store } = await storeWith();
  const agent = await storePaths.open({ agent: "codex" });
  expect(await refusalOf(agent.remember({ ...MARA, consent: true }))).toMatchObject({ code: "OWNER_ONLY" });
  const { id } = await agent.remember(MARA);
  expect(await refusalOf(agent.edit(id, { consent: true }))).toMatchObject({ code: "OWNER_ONLY" });
  await store.edit(id, { consent: true });
  await store.undo(id);
  expect(await failedChecks(store)).toMatchObject([{ id: "person-memory-has-consent" }]);
});
