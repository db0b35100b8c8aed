import { expect, test } from "vitest";
import { fingerprint } from "../store/support.js";
import { reviewed, rewrite } from "./support.js";

const REFUSED = { code: "OWNER_ONLY" };

async function pending() {
  const made = await reviewed();
  rewrite(made.file, "wade", "nest");
  return { ...made, seen: await made.preview() };
}

test("an agent's store issues no capability, and a copy of one is none", async () => {
  const { storePaths, review } = await pending();
  const agent = await storePaths.open({ agent: "codex" });
  expect(() => agent.review({ owner: true })).toThrow("Only the owner");
  for (const copy of [{ ...review }, structuredClone(review), Object.create(review), new Proxy(review, {})]) {
    await expect(review.list.call(copy)).rejects.toThrow(TypeError);
  }
  await expect(review.list({}, { owner: true })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test.for([false, "yes", undefined, Promise.resolve(true)])(
  "an authorizer that answers %s refuses every act",
  async (answer) => {
    const { review, seen, restore } = await pending();
    const options = { authorize: () => answer };
    const acts = [
      review.scan({}, options),
      review.list({}, options),
      review.preview(seen.change.change_id, options),
      restore(seen, options),
      review.watch(options),
    ];
    await Promise.all(acts.map((act) => expect(act).rejects.toMatchObject(REFUSED)));
  },
);

test("an authorizer is told the act, and cannot bring back a capability that has ended", async () => {
  const { review, id, seen, restore } = await pending();
  const acts = [];
  const authorize = (act) => acts.push(act) > 0;
  await restore(seen, { authorize, dryRun: true });
  expect(acts.at(-1)).toEqual({ action: "restore", change_id: seen.change.change_id, id });
  await review.revoke();
  await expect(restore(seen, { authorize })).rejects.toMatchObject(REFUSED);
});

const ENDINGS = [
  { ending: "the authorizer changes its mind", code: "OWNER_ONLY", end: () => false },
  { ending: "the capability is revoked", code: "OWNER_ONLY", end: (review) => !!review.revoke() },
  { ending: "the signal is aborted", code: "CANCELLED", end: (_, controller) => controller.abort() ?? true },
];

test.for(ENDINGS.flatMap((row) => ["capture", "restore"].map((act) => ({ ...row, act }))))(
  "a $act commits nothing if, after it was allowed to begin, $ending",
  async ({ act, code, end }) => {
    const { storePaths, store, review, otherId, seen, restore } = await pending();
    rewrite((await store.show(otherId)).file, "swim", "dive");
    const before = fingerprint(storePaths.root);
    const controller = new AbortController();
    let asked = 0;
    const options = { signal: controller.signal, authorize: () => ++asked === 1 || end(review, controller) };
    const attempt = act === "capture" ? review.scan({ capture: true }, options) : restore(seen, options);
    await expect(attempt).rejects.toMatchObject({ code });
    expect({ ...fingerprint(storePaths.root), ".lock": "" }).toEqual({ ...before, ".lock": "" });
  },
);
