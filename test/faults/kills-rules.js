// Jobs on personal rules, guards and many memories, and sessions through the server, in the form that kills-operations.js describes.
// A job that names `commands` has each tried against the guards. One with `isPersonal` commits to the personal store.
// A `session` is the requests to a server, and the process whose steps count: the server, or the child with `argument`.
import { rmSync } from "node:fs";
import { relative } from "node:path";
import { expect } from "vitest";
import { claudeSession } from "../capture/session.js";
import { prompt, start } from "../hooks/support.js";
import { rewrite } from "../review/support.js";
import { bash } from "../rules/support.js";
import { writeFiles } from "../support/sandbox.js";
import { described, servedBy } from "./kills-checks.js";
import { beforeTool, hookRequest } from "./server.js";

/** Each job ends with no guard, so that the next begins with the note that there is nothing to check. */
const NO_GUARD = { commands: [], block: false };

const blocking = (command) => ({ commands: [command], block: true });

async function given({ store, held }, { pinned, ...rule }) {
  held.push(described({ pinned, ...rule }));
  return (await store.remember({ kind: "preference", pin: pinned, ...rule })).id;
}

/** The effects of calls that take one rule through these states. */
const through = (...states) =>
  states.slice(1).map((state, at) => ({ removes: [described(states[at])], adds: [described(state)] }));

function personalWrite({ random: { sentence, word } }) {
  const [first, ...batch] = Array.from({ length: 3 }, () => ({ body: sentence(), personal: true, key: word() }));
  const revised = { ...first, body: sentence() };
  return {
    calls: [
      ["remember", first],
      ["rememberAll", batch],
      ["remember", revised],
    ],
    effects: [{ adds: [described(first)] }, { adds: batch.map(described) }, ...through(first, revised)],
    isPersonal: true,
  };
}

/** A turn that states a rule, meets a guard and, if the `tools` are to be killed, saves a fact. */
async function turn(world, argument) {
  const { box, random } = world;
  const [session_id, command, fact] = [random.word(), random.word(), random.sentence()];
  const guarded = { body: random.sentence(), guard: blocking(command), personal: random.below(2) === 0 };
  const id = await given(world, guarded);
  const rule = `We always keep ${random.word()} as ${random.word()} ${random.word()}.`;
  const asked = `Add ${random.word()} to the ${random.word()}. ${rule}`;
  const session = claudeSession(box, session_id, { now: () => new Date().toISOString() });
  // With neither a log nor a live server to vouch for the session, a child that outlives its server holds its save for review.
  writeFiles(box.home, { [relative(box.home, session.path)]: "" });
  session.hook(start());
  const hook = (payload) => hookRequest(box, { session_id, transcript_path: session.path, ...payload });
  const clientInfo = { name: "claude-code", version: "1" };
  const call = (method, params) => ({ jsonrpc: "2.0", method, params });
  const parts = [
    { request: hook(prompt(asked)), says: "Kedge has kept the rule", adds: [rule] },
    { request: hook(beforeTool(bash(command))), says: "deny" },
    ...(argument === "--tools"
      ? [
          {
            request: call("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
            says: "tools",
          },
          { request: call("tools/call", { name: "remember", arguments: { body: fact } }), says: "mem-", adds: [fact] },
        ]
      : []),
  ];
  return {
    session: { id: session_id, argument, killsServer: random.below(2) === 0, guarded: { command, id } },
    calls: parts,
    effects: parts,
    commands: [command],
    async ended(store, held) {
      await store.forget(id);
      session.turn(asked, random.sentence());
      held.splice(held.indexOf(described(guarded)), 1, `The episode of ${session_id}`);
      expect(await servedBy(store)).toEqual(held.toSorted());
    },
  };
}

export const RULE_OPERATIONS = {
  async move(world) {
    const { sentence, word, below } = world.random;
    const command = word();
    const rule = { body: sentence(), guard: blocking(command), personal: below(2) === 0, pinned: true };
    const id = await given(world, rule);
    const places = rule.personal ? ["project", "personal"] : ["personal", "project"];
    const moves = through(rule, { ...rule, personal: !rule.personal }, rule);
    return {
      calls: [...places.map((to) => ["move", id, { to }]), ["edit", id, { guard: NO_GUARD }], ["unpin", [id]]],
      effects: [
        ...moves.map((move) => ({ ...move, mayOverlap: true })),
        ...through(rule, { ...rule, guard: undefined }, { body: rule.body, personal: rule.personal }),
      ],
      commands: [command],
      // It commits to both.
      isPersonal: below(2) === 0,
    };
  },

  "a server's hook": (world) => turn(world, "--server"),

  async guard(world) {
    const { sentence, word, below } = world.random;
    const commands = [word(), word()];
    const rule = { body: sentence(), personal: below(2) === 0 };
    const id = await given(world, rule);
    const guards = commands.map(blocking);
    return {
      calls: [...guards, NO_GUARD].map((guard) => ["edit", id, { guard }]),
      effects: through(rule, ...guards.map((guard) => ({ ...rule, guard })), rule),
      commands,
      isPersonal: rule.personal,
    };
  },

  "personal write": personalWrite,

  "first personal write"(world) {
    const { root, state, witness } = world.personal;
    for (const path of [root, state, witness]) rmSync(path, { recursive: true, force: true });
    world.held.splice(0, Infinity, ...world.held.filter((one) => !one.includes("(personal)")));
    return personalWrite(world);
  },

  /** Each store has its own commit, so a kill may leave one of them done. */
  async "many ids"(world) {
    const rules = [false, true, false, true].map((personal) => ({ body: world.random.sentence(), personal }));
    const ids = [];
    for (const rule of rules) ids.push(await given(world, rule));
    const pinned = rules.map((rule) => described({ ...rule, pinned: true }));
    return {
      calls: [
        ["pin", ids],
        ["unpin", ids],
      ],
      effects: [
        { removes: rules.map(described), adds: pinned, isByStore: true },
        { removes: pinned, adds: rules.map(described), isByStore: true },
      ],
    };
  },

  async "restore of all files"({ store, random }) {
    const adds = [random.sentence(), random.sentence(), random.sentence()];
    for (const body of adds) {
      const { id } = await store.remember({ body, title: random.word() });
      rewrite((await store.show(id)).file, body, random.sentence());
    }
    await store.review().scan({ capture: true });
    return {
      calls: [["review.restore", { all: true }]],
      effects: [{ adds }],
      findingsBefore: ["quarantine-reviewed"],
      ended: async (reopened) => expect((await reopened.review().list()).changes).toEqual([]),
    };
  },

  server: (world) => turn(world),

  "a server's tools": (world) => turn(world, "--tools"),
};
