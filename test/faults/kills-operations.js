// Each operation prepares a job: the `calls` or the `hook` to kill, and for each call what it `adds` and `removes`.
// A job that `isPiecemeal` may be cut between its memories. `ended` checks whatever else it must have done.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { jsonLines } from "../api/support.js";
import { claudeSession } from "../capture/session.js";
import { rewrite } from "../review/support.js";

/** Saves a memory before the job begins. */
async function given({ store, held }, body, more) {
  held.push(body);
  return (await store.remember({ body, ...more })).id;
}

export const OPERATIONS = {
  async write(world) {
    const { sentence, word } = world.random;
    const [old, retired, edited, single, ...batch] = Array.from({ length: 6 }, sentence);
    const [editedId, retiredId] = [await given(world, old), await given(world, retired)];
    return {
      calls: [
        ["rememberAll", batch.map((body) => ({ body }))],
        ["edit", editedId, { body: edited }],
        ["remember", { body: single, key: word(), supersedes: retiredId }],
      ],
      effects: [{ adds: batch }, { adds: [edited], removes: [old] }, { adds: [single], removes: [retired] }],
    };
  },

  capture({ box, random: { word, sentence } }) {
    const session_id = word();
    const rule = `We always keep ${word()} as ${word()} ${word()}.`;
    const session = claudeSession(box, session_id);
    session.write(`Add ${word()} to the ${word()}. ${rule}`, sentence());
    return {
      hook: { hook_event_name: "Stop", session_id, transcript_path: session.path, cwd: box.repo },
      effects: [{ adds: [rule, `The episode of ${session_id}`] }],
      isPiecemeal: true,
    };
  },

  async "review resolve"({ store, random }) {
    const [recorded, changed] = [random.sentence(), random.sentence()];
    const { id } = await store.remember({ body: recorded, title: random.word() });
    rewrite((await store.show(id)).file, recorded, changed);
    const [{ change_id }] = (await store.review().scan({ capture: true })).changes;
    const { digest, restore_candidates } = await store.review().preview(change_id);
    const isAdopted = random.below(2) === 0;
    const choice = isAdopted ? { adopt: ["body"] } : { restore: restore_candidates[0].revision };
    return {
      calls: [["review.resolve", { change_id, digest, ...choice }]],
      effects: [{ adds: [isAdopted ? changed : recorded] }],
      findingsBefore: ["quarantine-reviewed"],
      ended: async (reopened) => expect((await reopened.review().list()).changes).toEqual([]),
    };
  },

  async "dream apply"(world) {
    const bodies = new Map();
    for (const text of [world.random.sentence(), world.random.sentence()])
      for (const body of [text, `Note: ${text}`]) bodies.set(await given(world, body), body);
    const { dream_id, proposals } = await world.store.dreams.run();
    const bodyAt = (path) => bodies.get(/mem-\w+/.exec(path)[0]);
    const merges = proposals.filter(({ op, paths }) => op === "merge" && paths.every(bodyAt));
    expect(merges).toHaveLength(2);
    return {
      calls: [["dreams.apply", { dream_id, proposals: merges.map(({ proposal_id }) => proposal_id) }]],
      effects: [{ removes: merges.map(({ paths }) => bodyAt(paths[1])) }],
    };
  },

  import({ box, random }) {
    const adds = Array.from({ length: 5 }, random.sentence);
    const file = join(box.root, "memories.jsonl");
    writeFileSync(file, jsonLines(...adds.map((body) => ({ body }))));
    return { calls: [["import", file]], effects: [{ adds }] };
  },

  async consolidate(world) {
    await given(world, world.random.sentence());
    const { tree_heads } = await world.store.verify();
    return {
      calls: [["consolidate", { compact: world.random.below(2) === 0 }]],
      effects: [{}],
      ended: async (reopened) => expect(await reopened.verify()).toMatchObject({ tree_heads: tree_heads + 1 }),
    };
  },

  async sync(world) {
    const { teammate, shared, random } = world;
    const [ours, theirs] = [0, 1].map(() => [random.sentence(), random.sentence()]);
    for (const body of ours) await given(world, body, { share: true });
    for (const body of theirs) await teammate.share(body);
    await teammate.sync();
    shared.push(...ours, ...theirs);
    return {
      calls: [["hub.sync"]],
      effects: [{ adds: theirs }],
      async ended(reopened) {
        expect(await reopened.hub.unsent()).toEqual([]);
        expect(await teammate.sync()).toMatchObject({ pulled: ours.length });
        expect(await teammate.bodies()).toEqual(shared.toSorted());
      },
    };
  },
};
