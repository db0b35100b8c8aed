import { writeFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { environmentOf, locateStore } from "../../src/api/locate.ts";
import { personalRoot, storePathsOf } from "../../src/store/home/index.ts";
import { readWitness } from "../../src/store/write/witness.ts";
import { createProject, useHub } from "../hub/support.js";
import { bash } from "../rules/support.js";
import { IS_SAMPLE } from "../support/runs.js";
import { createSandbox } from "../support/sandbox.js";
import { SEED } from "./fuzz-support.js";
import * as checks from "./kills-checks.js";
import { OPERATIONS } from "./kills-operations.js";
import { runUntilKilled } from "./kills-process.js";
import { seededRandom } from "./kills-random.js";
import { RULE_OPERATIONS } from "./kills-rules.js";
import { askCommand, beforeTool, startServer } from "./server.js";

const ALL = { ...OPERATIONS, ...RULE_OPERATIONS };
/** Rounds take these lists in turn. */
const LISTS = [OPERATIONS, RULE_OPERATIONS].map(Object.keys);
const PASS = LISTS[0].length;
/** What `command.js` passes on from its flags. */
const { kills, only, report } = JSON.parse(process.env.KEDGE_KILLS ?? "{}");
/** A round has a store and a stream of choices of its own, so that it can be run again alone. */
const KILLS_PER_ROUND = 6 * PASS;
/** Each kill of a recovery comes at most this many steps later than the one before. */
const STRIDE = 12;
const TRIES = 20;

const hub = useHub();
const tally = Object.fromEntries(
  Object.keys(ALL).map((name) => [name, { inside: 0, late: 0, recovering: 0, missed: 0, failed: 0 }]),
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
  world.personal = storePathsOf(box.kedgeHome, personalRoot(box.kedgeHome));
  const address = { url: hub.url, project: shop.project, token: await shop.token("writer", "ada") };
  await checks.withStore(world, (store) => store.hub.join(address));
  return world;
}

/** A hook gives up when its time is spent, and the next one goes on. */
async function runAgain(world, job, wanted) {
  if (job.session) return expect((await runUntilKilled(world, job)).acknowledged).toBe(job.calls.length);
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
/** A client that starts its server again greets it again, so a session is repeated whole. */
const restOf = (job, acknowledged) =>
  job.session ? job : { ...job, calls: job.calls?.slice(unfinishedPart(job, acknowledged)) };
const witnessOf = (world, job) => (job.isPersonal ? world.personal.witness : world.witness);

/** Gives a function that tells which of a job's commands are stopped. Both routes have answered once by then. */
async function watchGuards({ box }, { commands }) {
  const server = startServer(box);
  async function stoppedNow() {
    const stopped = [];
    for (const ask of [server.ask, (payload) => askCommand(box, payload)]) {
      const answers = await Promise.all(commands.map((command) => ask(beforeTool(bash(command)))));
      stopped.push(commands.filter((_, at) => answers[at].stoppedBy.length > 0));
    }
    return stopped;
  }
  await stoppedNow();
  return { stoppedNow, end: server.end };
}

/**
 * Starts a killed job again and again, and kills it later each time, until it has got through recovering.
 * Resolves to how many of the job's parts have then been acknowledged.
 */
async function killRecovery(world, job, trial, acknowledged) {
  const openCommit = () => readWitness(witnessOf(world, job))?.intent?.tsNs;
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
  const job = await checks.withStore(world, (store) => ALL[operation]({ ...world, store }));
  const stages = checks.stagesOf(world.held, job);
  const witness = trial.recoveries && witnessOf(world, job);
  const guards = job.commands && (await watchGuards(world, job));
  async function expectGuarded(...possible) {
    for (const stopped of (await guards?.stoppedNow()) ?? []) checks.expectGuarded(stopped, job, possible);
  }
  const { isInside, step, steps, ...run } = await runUntilKilled(world, job, { at, late, witness });
  trial.step = step;
  // Only an exact run may steer later choices, or they would not repeat.
  if (steps && !late) world.stepCounts[stepsKey(trial)] = steps;
  const acknowledged = witness ? await killRecovery(world, job, trial, run.acknowledged) : run.acknowledged;

  await checks.expectNotFrozen(world);
  // Whichever comes first has to recover.
  if (first === "verify") await checks.expectVerified(world);
  if (first === "hook") await expectGuarded(...stages.slice(acknowledged, acknowledged + 2));
  if (first !== "retry") {
    await checks.withStore(world, async (store) => {
      if (first === "scan") await checks.expectNoOutsideChange(store);
      const served = await checks.expectNothingLost(store, stages, acknowledged, job);
      await checks.expectHealthy(store, String(served) === String(stages[0]) ? job.findingsBefore : []);
      await expectGuarded(served);
    });
    await checks.expectPersonalHealthy(world);
  }
  world.held = stages.at(-1);
  await runAgain(world, restOf(job, acknowledged), world.held);
  await checks.withStore(world, async (store) => {
    expect(await checks.servedBy(store)).toEqual(world.held);
    await checks.expectHealthy(store);
    await expectGuarded(world.held);
    await job.ended?.(store, world.held);
  });
  await checks.expectPersonalHealthy(world);
  await guards?.end();
  return witness ? trial.recoveries.length > 0 : isInside;
}

const isServed = (operation) => operation.includes("server");

/** An operation's first run of each sort in a round is not killed: it counts the steps to choose from. */
async function land(world, round, kill, operation, killsRecovery) {
  const { below, pick } = world.random;
  const counts = tally[operation];
  for (let tries = 0; tries < TRIES; tries++) {
    const trial = { seed: SEED, round, kill, operation, recoveries: killsRecovery ? [] : undefined };
    const steps = world.stepCounts[stepsKey(trial)];
    const choice = steps && { at: 1 + below(steps), late: !killsRecovery && below(5) === 0 && !isServed(operation) };
    Object.assign(trial, choice, { first: pick(["verify", "scan", "list", "hook", "retry"]) });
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

/** How many kills each round has. */
function sizesOfRounds() {
  if (kills === undefined) return IS_SAMPLE ? [2] : [3 * PASS, 1];
  const length = Math.ceil(kills / KILLS_PER_ROUND);
  return Array.from({ length }, (_, index) => Math.min(KILLS_PER_ROUND, kills - index * KILLS_PER_ROUND));
}

const sizes = sizesOfRounds();

test.for(only ? [only] : sizes.map((_, index) => index + 1))(
  "random kills lose nothing and look like no tampering: round %i",
  { timeout: 900_000 },
  async (round) => {
    const world = await createWorld(round);
    const names = LISTS[(round - 1) % LISTS.length];
    for (let kill = 0; kill < sizes[round - 1]; kill++) {
      const operation = names[kill % names.length];
      // The server makes no commit, and its children's recovery is that of a capture or a write.
      const killsRecovery = Math.floor(kill / names.length) % 3 === 2 && !isServed(operation);
      await land(world, round, (round - 1) * KILLS_PER_ROUND + kill + 1, operation, killsRecovery);
    }
  },
);
