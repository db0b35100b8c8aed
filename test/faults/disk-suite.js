import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { personalRoot, storePathsOf } from "../../src/store/home/index.ts";
import { jsonLines } from "../api/support.js";
import { claudeSession } from "../capture/session.js";
import { prompt } from "../hooks/support.js";
import { bash } from "../rules/support.js";
import { createSandbox, KEDGE_BIN, waitForRefreshes } from "../support/sandbox.js";
import { byWeight } from "./fuzz-support.js";
import {
  expectHealthy,
  expectNotFrozen,
  expectPersonalHealthy,
  expectVerified,
  servedBy,
  withStore,
} from "./kills-checks.js";
import { seededRandom } from "./kills-random.js";
import { answerIn, beforeTool, hookRequest } from "./server.js";

const OTTERS = "Otters swim in the estuary.";

/**
 * What must hold wherever writes run out of room. `disk.prepare(box)` gives `confine(kib, work)`, which calls `work`
 * with a launcher under which Kedge has that much room in its home. The first of `disk.rooms` is too small for
 * anything, and the last is enough.
 */
export function diskSuite(disk) {
  async function createWorld() {
    const box = createSandbox();
    const confine = disk.prepare(box);
    const world = { box, location: { cwd: box.repo, home: box.kedgeHome, env: box.env }, random: seededRandom(1) };
    world.personal = storePathsOf(box.kedgeHome, personalRoot(box.kedgeHome));
    await withStore(world, (store) => store.remember({ body: OTTERS, kind: "preference" }));
    const runWith = (launcher) => (args, input) => {
      const [program, ...rest] = [...launcher, process.execPath, KEDGE_BIN, ...args];
      const result = spawnSync(program, rest, { cwd: box.repo, env: box.env, input, encoding: "utf8" });
      // A refresh that a hook started would change how much room the next command has.
      waitForRefreshes(box.root);
      return result;
    };
    return { ...world, within: (kib, work) => confine(kib, (launcher) => work(runWith(launcher))) };
  }

  /** The code of a command's refusal, or "done". */
  function outcomeOf({ status, stdout, stderr }, kib) {
    if (status === 0) return "done";
    expect(status, `${kib} KiB: ${stderr}`).toBe(2);
    const error = JSON.parse(stdout);
    expect(error, `${kib} KiB`).toMatchObject({
      code: expect.stringMatching(/^(IO_FAILED|WRITE_UNFINISHED)$/),
      ...disk.refusal,
    });
    return error.code;
  }

  async function servedOnceFreed(world) {
    await expectNotFrozen(world);
    await expectVerified(world);
    await expectPersonalHealthy(world);
    return withStore(world, async (store) => {
      await expectHealthy(store);
      return servedBy(store);
    });
  }

  test.for([
    { name: "write", count: 1, command: ([body]) => [["remember", body]] },
    {
      name: "import",
      count: 20,
      command: (bodies) => [["import", "-"], jsonLines(...bodies.map((body) => ({ body })))],
    },
  ])(
    "with little room, a $name is whole or absent, as its answer says, and reads go on",
    async ({ count, command }) => {
      const world = await createWorld();
      let held = [OTTERS];
      const outcomes = [];
      for (const kib of disk.rooms) {
        const bodies = Array.from({ length: count }, world.random.sentence);
        const [args, input] = command(bodies);
        const [written, recalled, status, hooked] = world.within(kib, (run) => [
          run(["--json", ...args], input),
          run(["--json", "recall", "otters"]),
          run(["--json", "status"]),
          run(
            ["hook", "claude"],
            JSON.stringify({
              hook_event_name: "SessionStart",
              source: "startup",
              session_id: `s${kib}`,
              cwd: world.box.repo,
            }),
          ),
        ]);
        outcomes.push(outcomeOf(written, kib));
        expect(JSON.parse(recalled.stdout), `${kib} KiB`).toMatchObject({ hits: [{ snippet: OTTERS }] });
        expect(JSON.parse(status.stdout), `${kib} KiB`).toHaveProperty("counts");
        if (kib === disk.rooms[0])
          expect(JSON.parse(status.stdout).problems[0].message).toMatch(/Nothing can be saved/);
        expect(hooked.stdout, `${kib} KiB`).toContain(OTTERS);
        if (outcomes.at(-1) !== "IO_FAILED") held = [...held, ...bodies].sort();
        expect(await servedOnceFreed(world), `${kib} KiB: ${outcomes.at(-1)}`).toEqual(held);
      }
      expect([outcomes[0], outcomes.at(-1)]).toEqual(["IO_FAILED", "done"]);
    },
  );

  test.for([
    { name: "export", file: "shared.jsonl", flags: [] },
    { name: "archive", file: "store.zip", flags: ["--full"] },
  ])("an $name that does not fit leaves the earlier one, and nothing else", async ({ file, flags }) => {
    const world = await createWorld();
    const long = () => Array.from({ length: 100 }, world.random.sentence).join(" ");
    await withStore(world, (store) =>
      store.rememberAll(Array.from({ length: 20 }, () => ({ body: long(), share: true }))),
    );
    const folder = join(world.box.kedgeHome, "exported");
    mkdirSync(folder);
    const outcomes = disk.rooms.map((kib) => {
      writeFileSync(join(folder, file), "earlier");
      const args = ["--json", "export", ...flags, join(folder, file), "--force"];
      const outcome = outcomeOf(
        world.within(kib, (run) => run(args)),
        kib,
      );
      expect(readdirSync(folder), `${kib} KiB`).toEqual([file]);
      expect(readFileSync(join(folder, file), "utf8") === "earlier", `${kib} KiB`).toBe(outcome !== "done");
      return outcome;
    });
    expect([outcomes[0], outcomes.at(-1)]).toEqual(["IO_FAILED", "done"]);
    expect(await servedOnceFreed(world)).toHaveLength(21);
  });

  test("with little room, a move loses no rule, and the server still blocks a call and answers a prompt", async () => {
    const world = await createWorld();
    const { box, random } = world;
    const outcomes = [];
    const fewRooms = disk.rooms.filter((_, at) => at % 6 === 0 || at === disk.rooms.length - 1);
    for (const kib of byWeight(fewRooms, disk.rooms)) {
      const [body, blocked, mild] = [random.sentence(), random.word(), random.word()];
      const guarded = (text, command, ...flags) =>
        box.json(["remember", text, "--guard-command", command, ...flags]).id;
      const id = guarded(body, blocked, "--guard-block", ...(outcomes.length % 2 ? [] : ["--personal"]));
      guarded(random.sentence(), mild);
      const again = beforeTool(bash(mild), { session_id: random.word() });
      const payloads = [beforeTool(bash(blocked)), again, again, prompt("Where do otters swim?")];
      const requests = payloads.map((payload, at) => ({ ...hookRequest(box, payload), id: at }));
      const move = ["--json", "move", id, outcomes.length % 2 ? "--personal" : "--project"];
      const [moved, served] = world.within(kib, (run) => [
        run(move),
        run(["mcp", "--host", "claude"], jsonLines(...requests)),
      ]);
      outcomes.push(outcomeOf(moved, kib));
      expect(served, `${kib} KiB`).toMatchObject({ status: 0, stderr: "" });
      const replies = served.stdout.trim().split("\n").map(JSON.parse);
      const [stop, , repeated, told] = replies.sort((a, b) => a.id - b.id).map(({ result }) => result.content[0].text);
      expect(answerIn(stop).stoppedBy, `${kib} KiB`).toContain(id);
      // A stop that could not be recorded would never let the call through.
      expect(answerIn(repeated).stoppedBy, `${kib} KiB`).toEqual([]);
      expect(told, `${kib} KiB`).toContain(OTTERS);
      const copies = async () => (await servedOnceFreed(world)).filter((one) => one.startsWith(body));
      expect(await copies(), `${kib} KiB`).not.toEqual([]);
      expect(box.run(move).status).toBe(0);
      expect(await copies(), `${kib} KiB`).toHaveLength(1);
    }
    expect([outcomes[0], outcomes.at(-1)]).toEqual(["IO_FAILED", "done"]);
  });

  test("with little room, hooks disturb nothing, and the turn is captured once there is room", async () => {
    const world = await createWorld();
    const { box, random } = world;
    const held = [OTTERS];
    for (const kib of disk.rooms) {
      const session_id = random.word();
      const rule = `We always keep ${random.word()} as ${random.word()}.`;
      const session = claudeSession(box, session_id);
      session.write(`Add ${random.word()} to the cart. ${rule}`, random.sentence());
      const speaker = { session_id, transcript_path: session.path, cwd: box.repo };
      const results = world.within(kib, (run) =>
        [prompt("Where do otters swim?"), { hook_event_name: "Stop" }].map((event) =>
          run(["hook", "claude"], JSON.stringify({ ...speaker, ...event })),
        ),
      );
      expect(results, `${kib} KiB`).toMatchObject([
        { status: 0, stderr: "" },
        { status: 0, stdout: "", stderr: "" },
      ]);
      session.stop();
      held.push(rule, `The episode of ${session_id}`);
      expect(await servedOnceFreed(world), `${kib} KiB`).toEqual(held.toSorted());
    }
  });
}
