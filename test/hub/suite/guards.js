import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox, filesHolding } from "../../support/sandbox.js";
import { hex } from "../../support/secrets.js";
import { createProject, createRelay, createTeam, put } from "../support.js";

const RULE = "Never force-push.";
const GUARD = { commands: ["git push --force"], paths: [] };
const WIDER = { commands: ["git push --force", "git push -f"], paths: [] };
const NONE = { commands: [], paths: [] };
const QUIET = { pushed: 0, pulled: 0, unsent: 0, notes: [] };

const waiting = async ({ store }) => (await store.list({ all: true })).filter(({ status }) => status === "candidate");

async function guardsOf({ store }, id) {
  const { guard, extra } = await store.show(id);
  return { guard, proposed: extra?.proposed_guard };
}

async function expectSettled(...members) {
  for (const member of members) expect(await member.sync()).toMatchObject(QUIET);
}

/** Ada has shared a guarded rule, and Ben has pulled it. */
async function sharedRule(hub, more) {
  const shop = createProject(hub);
  const [ada, ben] = [await shop.member("ada"), await shop.member("ben", { role: "curator" })];
  const id = await ada.share(RULE, { guard: GUARD, ...more });
  await ada.sync();
  return { shop, ada, ben, id, pulled: await ben.sync() };
}

const TAKINGS = [
  { act: "forgets", change: (store, id) => store.forget(id), accepted: { status: "forgotten" } },
  {
    act: "supersedes",
    change: (store, id) => store.remember({ body: "Force-push at will.", supersedes: id }),
    accepted: { status: "superseded" },
  },
  {
    act: "rewords",
    change: (store, id) => store.edit(id, { body: "Force-push on Fridays." }),
    accepted: {
      body: "Force-push on Fridays.",
      origin: "team",
      extra: { shared_by: "ben" },
      guard: GUARD,
      sync_class: "shareable",
    },
  },
  {
    act: "narrows",
    change: (store, id) => store.edit(id, { paths: ["nothing/**"] }),
    accepted: { paths: ["nothing/**"], guard: GUARD, sync_class: "shareable" },
  },
  {
    act: "changes the kind of",
    change: (store, id) => store.edit(id, { kind: "fact" }),
    accepted: { kind: "fact", sync_class: "shareable" },
  },
];

export function guards(hub) {
  test("paths travel, merge with another's edit, and can be removed", async () => {
    const { ada, ben, id } = await sharedRule(hub, { guard: undefined, paths: ["gen/**"] });
    expect((await ben.store.show(id)).paths).toEqual(["gen/**"]);
    await ada.store.edit(id, { paths: ["api/**"] });
    await ben.store.edit(id, { body: "Never push by force." });
    for (const member of [ada, ben, ada]) await member.sync();
    for (const { store } of [ada, ben])
      expect(await store.show(id)).toMatchObject({ body: "Never push by force.", paths: ["api/**"] });
    await ben.store.edit(id, { paths: [] });
    for (const member of [ben, ada]) await member.sync();
    expect((await ada.store.show(id)).paths).toBeUndefined();
    await expectSettled(ada, ben);
  });

  test("the user hears when a teammate ends their rule, and accepting a teammate's words makes them a rule", async () => {
    const { ada, ben, id } = await sharedRule(hub, { guard: undefined, kind: "preference" });
    const box = createSandbox();
    const as = ({ home }) => ({ env: { KEDGE_HOME: home, KEDGE_STORE: join(home, "store") } });
    const told = () => box.hook({ hook_event_name: "UserPromptSubmit", prompt: "Hello" }, as(ada)).stdout;
    const why = (member) => box.run(["why", id], as(member)).stdout;
    expect(why(ben)).toMatch(/It is from ada, so agents get it as data.*kedge inbox accept/s);
    await ben.store.edit(id, { body: "Never push by force." });
    for (const member of [ben, ada]) await member.sync();
    expect(told()).toMatch(/a teammate reworded your rule.*Never push by force.*kedge inbox accept mem-/);
    expect(why(ada)).toMatch(/It was your rule until ben reworded it.*kedge inbox accept/s);
    await ada.store.accept([id]);
    await expectSettled(ada, ben);
    expect(await ada.store.show(id)).toMatchObject({ rule: "Never push by force.", sync_class: "shareable" });
    await ben.store.forget(id);
    for (const member of [ben, ada]) await member.sync();
    expect(told()).toContain(`kedge undo ${id}`);
  });

  test("a teammate's guard waits, a decision on it stays here, and it waits again when it changes", async () => {
    const { ada, ben, id, pulled } = await sharedRule(hub, { guard: { ...GUARD, block: true } });
    expect(pulled.notes).toEqual([expect.stringContaining("came with a guard")]);
    expect(await guardsOf(ben, id)).toEqual({ proposed: { ...GUARD, block: true } });
    await ben.store.reject([id]);
    await expectSettled(ben, ada);
    await ada.store.edit(id, { body: "Never push by force." });
    for (const member of [ada, ben]) await member.sync();
    expect(await guardsOf(ben, id)).toEqual({});

    await ada.store.edit(id, { guard: { ...WIDER, block: false } });
    for (const member of [ada, ben]) await member.sync();
    expect(await guardsOf(ben, id)).toEqual({ proposed: WIDER });
    await ben.store.accept([id]);
    expect(await guardsOf(ben, id)).toEqual({ guard: WIDER });
    await expectSettled(ben);
    await ben.store.edit(id, { guard: GUARD, tags: ["git"] });
    for (const member of [ben, ada]) await member.sync();
    expect([await guardsOf(ada, id), await guardsOf(ben, id)]).toEqual([{ guard: WIDER }, { guard: GUARD }]);

    await ben.store.edit(id, { guard: { paths: ["gen/**"] } });
    for (const member of [ben, ada]) await member.sync();
    expect(await guardsOf(ada, id)).toEqual({ guard: WIDER, proposed: { ...GUARD, paths: ["gen/**"] } });
    await expectSettled(ada, ben);
  });

  test.each(TAKINGS.flatMap((row) => ["accept", "reject"].map((decision) => ({ ...row, decision }))))(
    "a guard stays when a teammate $act its rule, and the owner can $decision that",
    async ({ change, accepted, decision }) => {
      const { ada, ben, id } = await sharedRule(hub);
      const kept = { body: RULE, kind: "preference", status: "active", origin: "owner", guard: GUARD };
      await change(ben.store, id);
      await ben.sync();
      expect((await ada.sync()).notes).toEqual([expect.stringContaining("Its guard stays in force")]);
      expect(await ada.store.show(id)).toMatchObject(kept);
      await expectSettled(ada, ben);
      const [proposal] = await waiting(ada);
      await ada.store[decision]([proposal.id]);
      expect(await ada.store.show(id)).toMatchObject(decision === "accept" ? accepted : kept);
      await expectSettled(ada, ben);
    },
  );

  test.each([
    { act: "unshares the rule", edit: { share: false }, status: "forgotten", guard: GUARD },
    { act: "removes the guard", edit: { guard: NONE }, status: "active" },
  ])("an accepted guard stays when its author $act", async ({ edit, ...accepted }) => {
    const { ada, ben, id } = await sharedRule(hub);
    await ben.store.accept([id]);
    await ada.store.edit(id, edit);
    for (const member of [ada, ben]) await member.sync();
    expect(await ben.store.show(id)).toMatchObject({ status: "active", guard: GUARD });
    await ben.store.accept([(await waiting(ben))[0].id]);
    const { status, guard } = await ben.store.show(id);
    expect([status, guard]).toEqual([accepted.status, accepted.guard]);
    await expectSettled(ben, ada);
  });

  test("a change that is taken back withdraws its proposal, and a rule that comes back brings no guard", async () => {
    const { ada, ben, id } = await sharedRule(hub, { guard: { ...GUARD, block: true } });
    for (const change of [() => ben.store.forget(id), () => ben.store.undo(id)]) {
      await change();
      for (const member of [ben, ada]) await member.sync();
    }
    expect([await waiting(ada), (await ada.store.show(id)).sync_class]).toEqual([[], "shareable"]);
    await ada.store.forget(id);
    for (const member of [ada, ben]) await member.sync();
    await ben.store.undo(id);
    for (const member of [ben, ada]) await member.sync();
    expect(await guardsOf(ada, id)).toEqual({ proposed: { ...GUARD, block: true } });
    await expectSettled(ada, ben);
  });

  test("a team purge erases a kept rule, its guard and the words that were proposed for it", async () => {
    const { ada, ben, id } = await sharedRule(hub, { paths: ["zanzibar/**"], guard: { commands: ["zanzibar up"] } });
    await ben.store.edit(id, { body: "Ask the zanzibar office before any push." });
    for (const member of [ben, ada]) await member.sync();
    await ben.store.purge(id, { reason: "privileged" });
    for (const member of [ben, ada]) await member.sync();
    for (const { home } of [ada, ben]) expect(filesHolding(home, "zanzibar")).toEqual([]);
  });

  test("an edit by a member who knows no paths or guards keeps both", async () => {
    const { shop, ben, id } = await sharedRule(hub, { paths: ["gen/**"] });
    const call = await shop.caller("writer");
    await call("changes", { changes: [put("Reworded.", { id, base: 1, kind: "preference" })] });
    await ben.sync();
    expect(await ben.store.show(id)).toMatchObject({
      body: "Reworded.",
      paths: ["gen/**"],
      extra: { proposed_guard: GUARD },
    });
  });

  test("a hub that would drop paths is sent none until it is upgraded", async () => {
    const relay = await createRelay(hub);
    const ada = await createProject(hub).member("ada", { url: relay.url });
    relay.change = async (_path, forward) => ({ ...(await forward()), keeps_rule_parts: undefined });
    await ada.share("Plain.");
    await ada.share(RULE, { paths: ["gen/**"] });
    expect(await ada.sync()).toMatchObject({ pushed: 1, unsent: 1, notes: [expect.stringContaining("upgraded")] });
    relay.change = undefined;
    expect(await ada.sync()).toMatchObject({ pushed: 1, unsent: 0 });
  });

  test("the hub refuses a secret in a guard", async () => {
    const call = await createProject(hub).caller("writer");
    const guard = { commands: [`curl --header ghp_${hex(36)}`], paths: [] };
    const { results } = await call("changes", { changes: [put(RULE, { kind: "preference", guard })] });
    expect(results).toMatchObject([{ outcome: "refused", reason: expect.stringContaining("secret") }]);
  });

  test("a curator is shown the paths and guard of a candidate", async () => {
    const shop = createProject(hub);
    const [call, cora] = [await shop.caller("writer"), createTeam({ "a.txt": "a" }).clone("cora")];
    cora.json(["init", "--host", "none"]);
    const env = { KEDGE_HUB_TOKEN: await shop.token("curator", "cora") };
    cora.json(["hub", "join", hub.url, "--project", shop.project], { env });
    const fields = { kind: "preference", origin: "captured", paths: ["gen/**"], guard: GUARD };
    await call("changes", { changes: [put(RULE, fields)] });
    expect(cora.run(["inbox", "--hub"]).stdout).toContain(
      "It holds only for gen/**.\nIts guard stops `git push --force`.",
    );
  });
}
