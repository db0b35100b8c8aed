import { writeFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { environmentOf, locateStore } from "../../src/api/locate.ts";
import { readWitness } from "../../src/store/write/witness.ts";
import { createProject, useHub } from "../hub/support.js";
import { IS_SAMPLE } from "../support/runs.js";
import { createSandbox } from "../support/sandbox.js";
import { SEED } from "./fuzz-support.js";
import * as checks from "./kills-checks.js";
import { OPERATIONS } from "./kills-operations.js";
import { runUntilKilled } from "./kills-process.js";
import { seededRandom } from "./kills-random.js";

const NAMES = Object.keys(OPERATIONS);
/** What `command.js` passes on from its flags. */
const { kills = IS_SAMPLE ? 2 : 3 * NAMES.length, only, report } = JSON.parse(process.env.KEDGE_KILLS ?? "{}");
/** A round has a store and a stream of choices of its own, so that it can be run again alone. */
const KILLS_PER_ROUND = 6 * NAMES.length;
/** Each kill of a recovery comes at most this many steps later than the one before. */
const STRIDE = 12;
const TRIES = 20;

const hub = useHub();
const tally = Object.fromEntries(
  NAMES.map((name) => [name, { inside: 0, late: 0, recovering: 0, missed: 0, failed: 0 }]),
);
const failures = [];
afterEach(() => report && writeFileSync(report, JSON.stringify({ tally, failures })));

async function createWorld(round) {
  const box = createSandbox();
  const shop = createProject(hub);
  const location = { cwd: box.repo, home: box.kedgeHome, env: box.env };
  const random = seededRandom(`${SEED}/${round}`);
  const world = { box, location, random, held: [], shared: [], stepCounts: {}, teammate: await shop.member("ben") };
  world.witness = locateStore(environmentOf(location)).witness;
  const address = { url: hub.url, project: shop.project, token: await shop.token("writer", "ada") };
  await checks.withStore(world, (store) => store.hub.join(address));
  return world;
}

/** A hook gives up when its time is spent, and the next one goes on. */
async function runAgain(world, job, wanted) {
  for (let tries = 0; job.hook && tries < TRIES; tries++) {
    await runUntilKilled(world, job);
    if ((await checks.withStore(world, checks.servedBy)).length >= wanted.length) return;
  }
  await checks.withStore(world, async (store) => {
    for (const [name, ...args] of job.calls ?? []) {
      const [method, part] = name.split(".").reverse();
      await (part === "review" ? store.review() : (store[part] ?? store))[method](...args);
    }
  });
}

const stepsKey = ({ operation, recoveries }) => (recoveries ? `the commits of ${operation}` : operation);
const unfinishedPart = (job, acknowledged) => Math.min(acknowledged, (job.calls?.length ?? 1) - 1);
const restOf = (job, acknowledged) => ({ ...job, calls: job.calls?.slice(unfinishedPart(job, acknowledged)) });

/**
 * Starts a killed job again and again, and kills it later each time, until it has got through recovering.
 * Resolves to how many of the job's parts have then been acknowledged.
 */
async function killRecovery(world, job, trial, acknowledged) {
  const openCommit = () => readWitness(world.witness).intent?.tsNs;
  const interrupted = openCommit();
  const stride = () => 1 + world.random.below(STRIDE);
  for (let at = stride(); interrupted; at += stride()) {
    await checks.expectNotFrozen(world);
    const again = await runUntilKilled(world, restOf(job, acknowledged), { at, isWholeProcess: true });
    acknowledged = Math.max(acknowledged, unfinishedPart(job, acknowledged) + again.acknowledged);
    if (openCommit() !== interrupted) break;
    expect(again.step, "It ended without recovering.").toBeDefined();
    trial.recoveries.push(again.step);
  }
  return acknowledged;
}

/** Runs one job, killed as `trial` says, and checks what is left. Resolves to whether the kill landed inside it. */
async function attempt(world, trial) {
  const { operation, at, late, first } = trial;
  const job = await checks.withStore(world, (store) => OPERATIONS[operation]({ ...world, store }));
  const stages = checks.stagesOf(world.held, job);
  const witness = trial.recoveries && world.witness;
  const { isInside, step, steps, ...run } = await runUntilKilled(world, job, { at, late, witness });
  trial.step = step;
  // Only an exact run may steer later choices, or they would not repeat.
  if (steps && !late) world.stepCounts[stepsKey(trial)] = steps;
  const acknowledged = witness ? await killRecovery(world, job, trial, run.acknowledged) : run.acknowledged;

  await checks.expectNotFrozen(world);
  // Whichever comes first has to recover.
  if (first === "verify") await checks.expectVerified(world);
  if (first !== "retry") {
    await checks.withStore(world, async (store) => {
      if (first === "scan") await checks.expectNoOutsideChange(store);
      const served = await checks.expectNothingLost(store, stages, acknowledged, job);
      await checks.expectHealthy(store, String(served) === String(stages[0]) ? job.findingsBefore : []);
    });
  }
  world.held = stages.at(-1);
  await runAgain(world, restOf(job, acknowledged), world.held);
  await checks.withStore(world, async (store) => {
    expect(await checks.servedBy(store)).toEqual(world.held);
    await checks.expectHealthy(store);
    await job.ended?.(store);
  });
  return witness ? trial.recoveries.length > 0 : isInside;
}

/** An operation's first run of each sort in a round is not killed: it counts the steps to choose from. */
async function land(world, round, kill, operation, killsRecovery) {
  const { below, pick } = world.random;
  const counts = tally[operation];
  for (let tries = 0; tries < TRIES; tries++) {
    const trial = { seed: SEED, round, kill, operation, recoveries: killsRecovery ? [] : undefined };
    const steps = world.stepCounts[stepsKey(trial)];
    const choice = steps && { at: 1 + below(steps), late: !killsRecovery && below(5) === 0 };
    Object.assign(trial, choice, { first: pick(["verify", "scan", "list", "retry"]) });
    const isInside = await attempt(world, trial).catch((error) => {
      counts.failed++;
      failures.push({ ...trial, message: error.message });
      error.message = `${JSON.stringify(trial)}\n${error.message}`;
      throw error;
    });
    if (choice) counts[isInside ? (choice.late ? "late" : "inside") : "missed"]++;
    counts.recovering += trial.recoveries?.length ?? 0;
    // Whether a late kill lands is chance, so it is never tried again: the choices that follow stay the same.
    if (isInside || choice?.late) return;
  }
  throw new Error(`No kill landed inside ${operation}.`);
}

const rounds = Array.from({ length: Math.ceil(kills / KILLS_PER_ROUND) }, (_, index) => index + 1);

test.for(only ? [only] : rounds)(
  "random kills lose nothing and look like no tampering: round %i",
  { timeout: 900_000 },
  async (round) => {
    const world = await createWorld(round);
    for (let kill = (round - 1) * KILLS_PER_ROUND; kill < Math.min(kills, round * KILLS_PER_ROUND); kill++) {
      const isThirdPass = Math.floor(kill / NAMES.length) % 3 === 2;
      await land(world, round, kill + 1, NAMES[kill % NAMES.length], isThirdPass);
    }
  },
);
