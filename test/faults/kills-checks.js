import { expect } from "vitest";
import { diagnoseStore } from "../../src/api/upkeep/doctor.ts";
import { openStore, verifyStore } from "../../src/index.ts";
import { isUnmade } from "../../src/store/home/index.ts";
import { failedChecks } from "../store/support.js";

export async function withStore({ location }, work) {
  const store = await openStore(location);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** A memory as one text, with its store and what it guards. */
export const described = ({ body, personal, pinned, guard }) =>
  [body, personal && "(personal)", pinned && "(pinned)", guard && `blocks ${guard.commands}`].filter(Boolean).join(" ");

export async function servedBy(store) {
  const memories = await store.list({ limit: 1000, across_agents: true });
  return memories.map((one) => (one.kind === "episode" ? `The episode of ${one.session}` : described(one))).sort();
}

/** What is served before the job, and after each of its parts. */
export function stagesOf(held, { effects }) {
  const stages = [held.toSorted()];
  for (const { adds = [], removes = [] } of effects)
    stages.push([...stages.at(-1).filter((body) => !removes.includes(body)), ...adds].sort());
  return stages;
}

/** Where the project's store is, and the personal one once it has been made. */
const locationsOf = ({ location, personal }) =>
  personal && !isUnmade(personal) ? [location, { ...location, path: personal.root }] : [location];

/** Doctor recovers nothing, so it sees the store as the kill left it. */
export async function expectNotFrozen(world) {
  for (const location of locationsOf(world)) {
    const { state, checks } = await diagnoseStore(location);
    expect(state, JSON.stringify(checks.filter(({ ok }) => ok === false))).toBe("READY");
  }
}

export async function expectVerified(world) {
  for (const location of locationsOf(world))
    expect(await verifyStore(location)).toMatchObject({ witnessed: true, foreign_rows: [] });
}

/** All that was acknowledged is served, and of the part that was cut, all or nothing. A move may leave both copies. */
export async function expectNothingLost(store, stages, acknowledged, { isPiecemeal, effects }) {
  const served = await servedBy(store);
  const [least, most = least] = stages.slice(acknowledged);
  const both = [...new Set([...least, ...most])].sort();
  if (effects[acknowledged]?.mayOverlap && served.length === both.length) expect(served).toEqual(both);
  else if (effects[acknowledged]?.isByStore)
    for (const isPersonal of [false, true]) {
      const inStore = (stage) => stage.filter((one) => one.includes("(personal)") === isPersonal);
      expect([inStore(least), inStore(most)]).toContainEqual(inStore(served));
    }
  else if (isPiecemeal) expect(served).toEqual(most.filter((body) => least.includes(body) || served.includes(body)));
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

export async function expectPersonalHealthy(world) {
  for (const location of locationsOf(world).slice(1)) await withStore({ location }, expectHealthy);
}

/**
 * `stopped` holds the commands that hooks stop. It must be what one of `stages` guards, for whichever of them the
 * store may be in.
 */
export function expectGuarded(stopped, { commands }, stages) {
  const guardedIn = (stage) => commands.filter((command) => stage.some((one) => one.endsWith(`blocks ${command}`)));
  expect(stages.map(guardedIn), "The commands that are stopped").toContainEqual(stopped);
}
