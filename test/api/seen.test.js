import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { openIn } from "./support.js";

const ACTS = {
  edit: (store, id, options) => store.edit(id, { title: "Rounding" }, options),
  share: (store, id, options) => store.edit(id, { share: true }, options),
  confirm: (store, id, options) => store.confirm(id, {}, options),
  forget: (store, id, options) => store.forget(id, {}, options),
  undo: (store, id, options) => store.undo(id, options),
  accept: (store, id, options) => store.accept([id], options),
  reject: (store, id, options) => store.reject([id], options),
};

async function seenNow(store, id) {
  const { hash, status } = await store.show(id);
  return { seen: [{ id, hash, status }] };
}

test("an act is refused if its memory has changed since it was shown", async () => {
  const box = createSandbox();
  box.run(["config", "review", "all"]);
  const [owner, agent] = [await openIn(box), await openIn(box, { agent: "claude" })];
  for (const [name, act] of Object.entries(ACTS)) {
    const { id } = await agent.remember({ body: `Before ${name}, tax rounds up.`, key: name });
    const shown = await seenNow(owner, id);
    await agent.remember({ body: `Before ${name}, tax rounds down.`, key: name });
    const now = await seenNow(owner, id);
    await expect(act(owner, id, shown), name).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
    expect(await seenNow(owner, id), name).toEqual(now);
    await act(owner, id, now);
  }
});

test("an undo that leaves the hash alone is still made only once", async () => {
  const store = await openIn(createSandbox());
  const { id } = await store.remember({ body: "Tax rounds half up." });
  const shown = await seenNow(store, id);
  await store.undo(id, shown);
  await expect(store.undo(id, shown)).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
  expect(await store.show(id)).toMatchObject({ status: "forgotten", hash: shown.seen[0].hash });
});
