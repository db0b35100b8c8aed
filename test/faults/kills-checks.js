import { expect } from "vitest";
import { diagnoseStore } from "../../src/api/upkeep/doctor.ts";
import { openStore, verifyStore } from "../../src/index.ts";
import { failedChecks } from "../store/support.js";

export async function withStore({ location }, work) {
  const store = await openStore(location);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export async function servedBy(store) {
  const memories = await store.list({ limit: 1000, across_agents: true });
  return memories.map(({ kind, session, body }) => (kind === "episode" ? `The episode of ${session}` : body)).sort();
}

/** What is served before the job, and after each of its parts. */
export function stagesOf(held, { effects }) {
  const stages = [held.toSorted()];
  for (const { adds = [], removes = [] } of effects)
    stages.push([...stages.at(-1).filter((body) => !removes.includes(body)), ...adds].sort());
  return stages;
}

/** Doctor recovers nothing, so it sees the store as the kill left it. */
export async function expectNotFrozen({ location }) {
  const { state, checks } = await diagnoseStore(location);
  expect(state, JSON.stringify(checks.filter(({ ok }) => ok === false))).toBe("READY");
}

export async function expectVerified({ location }) {
  expect(await verifyStore(location)).toMatchObject({ witnessed: true, foreign_rows: [] });
}

/** All that was acknowledged is served, and of the part that was cut, all or nothing. */
export async function expectNothingLost(store, stages, acknowledged, { isPiecemeal }) {
  const served = await servedBy(store);
  const [least, most = least] = stages.slice(acknowledged);
  if (isPiecemeal) expect(served).toEqual(most.filter((body) => least.includes(body) || served.includes(body)));
  else expect(served).toEqual(String(served) === String(most) ? most : least);
  return served;
}

export async function expectNoOutsideChange(store) {
  expect(await store.review().scan()).toMatchObject({ changes: [], unavailable: [] });
}

export async function expectHealthy(store, findings = []) {
  await expectNoOutsideChange(store);
  expect(await failedChecks(store)).toMatchObject(findings.map((id) => ({ id })));
  expect(await store.verify()).toMatchObject({ witnessed: true, foreign_rows: [] });
}
