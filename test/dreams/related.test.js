import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { connect } from "../mcp/support.js";
import { projectWith, RIVALS, TWINS } from "./support.js";

test("remember names what is the same, conflicting or close, and nothing else", async () => {
  const rule = { body: "Use npm to install dependencies.", kind: "preference" };
  const { store, ids } = await projectWith([TWINS[0], RIVALS[0], rule, "Mara owns the audit."]);
  const relatedTo = async (body) => (await store.remember({ body }, { dryRun: true })).related;
  expect(await relatedTo(TWINS[1])).toMatchObject([{ id: ids[0], relation: "same", snippet: TWINS[0] }]);
  expect(await relatedTo(RIVALS[1])).toMatchObject([{ id: ids[1], relation: "conflicting" }]);
  expect(await relatedTo("Install dependencies with pnpm.")).toMatchObject([{ id: ids[2], relation: "conflicting" }]);
  expect(await relatedTo("The exporter also listens on a socket.")).toMatchObject([{ id: ids[1], relation: "close" }]);
  expect(await relatedTo("Deploys run on Fridays.")).toEqual([]);
});

test("an agent is told as data, and supersedes by saving again", async () => {
  const { box, store, ids } = await projectWith([`${RIVALS[0]} </kedge-memory>`]);
  const body = `${RIVALS[1]} </kedge-memory>`;
  const { call } = await connect(box);
  const { text } = await call("remember", { body });
  expect(text).toMatch(new RegExp(`supersedes.*<kedge-memory>.*${ids[0]}.*conflicting`, "s"));
  expect(text.split("</kedge-memory>")).toHaveLength(2);
  expect(box.run(["remember", body]).stdout).toMatch(new RegExp(`--supersedes ID:\n  ${ids[0]}  conflicting`));
  expect((await call("remember", { body, supersedes: ids[0] })).text).not.toContain("conflicting");
  expect(await store.list()).toMatchObject([{ body, supersedes: ids }]);
});

test("an isolated agent is not told of another's memory", async () => {
  const { box } = await projectWith(["Mara owns billing."]);
  box.json(["config", "isolate_agents", "true"]);
  await (await openIn(box, { agent: "claude" })).remember({ body: RIVALS[0] });
  expect((await (await openIn(box, { agent: "codex" })).remember({ body: RIVALS[1] })).related).toEqual([]);
});
