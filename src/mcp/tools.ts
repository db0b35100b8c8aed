// The six tools that Kedge offers a model over MCP, each with its description, input schema and call to the store.
import * as z from "zod";
import { rehearsalNote } from "../api/memories/rule-notes.ts";
import type { Store } from "../api/store.ts";
import { LIMITS } from "../model/limits.ts";
import {
  confirmSchema,
  forgetSchema,
  idSchema,
  mapSchema,
  recallSchema,
  rememberSchema,
} from "../model/schemas/memory.ts";
import { guardInputSchema } from "../model/schemas/rule.ts";
import { validate } from "../model/schemas/validate.ts";
import { isCommitId } from "../model/vocabulary.ts";
import { describeMap } from "./map-reply.ts";
import {
  describeCommit,
  describeConfirmed,
  describeForgotten,
  describeHits,
  describeMemory,
  describeRemembered,
} from "./replies.ts";

/** A model is not told of the other kinds, which are for capture and for stores that came from other tools. */
const OFFERED_KINDS = ["fact", "decision", "preference", "fix"];
const DEFAULT_HITS = 6;
/** Well inside the time that clients give a tool. */
const MAP_WAIT_MS = 15_000;

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
  effect: "reads" | "adds" | "retires";
  call(store: Store, input: unknown): Promise<string>;
}

function tool<Input extends z.ZodObject>(
  definition: Omit<Tool, "call" | "input"> & { input: Input },
  call: (store: Store, input: z.output<Input>) => Promise<string>,
): Tool {
  return { ...definition, call: (store, input) => call(store, validate(definition.input, input ?? {})) };
}

const remember = rememberSchema.shape;
const recall = recallSchema.shape;

/** No tool takes an identity, a time or a sharing option: the server and the owner decide those, not a model. */
export const TOOLS: Tool[] = [
  tool(
    {
      name: "remember",
      description:
        "Save one durable thing about this project for later sessions: a fact, a decision and its reason, " +
        "a rule of the user's (preference) or a fix. Write it to stand alone.",
      input: rememberSchema.pick({ body: true, title: true, tags: true }).extend({
        kind: remember.kind.meta({ enum: OFFERED_KINDS }),
        quote: remember.quote.describe("For a rule: the sentence that the user typed, exactly"),
        paths: remember.paths.describe("Globs, if the rule is for those files only"),
        guard: guardInputSchema
          .omit({ block: true })
          .optional()
          .describe("With quote: what the rule forbids, as commands (git push --force) or globs not to write"),
        personal: remember.personal.describe("For all the user's projects"),
        anchors: remember.anchors.describe("path or path#symbol; code that the body names is anchored anyway"),
        key: remember.key.describe("A stable name; saving it again updates that memory"),
        classification: remember.classification.describe("Encrypted; read by id only, never recalled"),
        supersedes: remember.supersedes.describe("Id of a memory that this one corrects"),
      }),
      effect: "adds",
    },
    async (store, input) => {
      const rehearsals = input.guard ? await store.rehearse([input.guard]) : [];
      return [describeRemembered(await store.remember(input)), ...rehearsals.map(rehearsalNote)].join("\n");
    },
  ),
  tool(
    {
      name: "recall",
      description: "Search this project's memory and commit messages with a question, keywords or identifiers.",
      input: recallSchema
        .omit({ explain: true, method: true, author: true, tag: true, since: true, until: true })
        .extend({
          kind: recall.kind.meta({ enum: [...OFFERED_KINDS, "episode"] }),
          limit: recall.limit.unwrap().max(LIMITS.mcpHits).optional(),
          file: recall.file.describe("Only memories anchored to this path"),
          near: recall.near.describe("Paths that you are working on, to break ties"),
          agent: recall.agent.describe("Only memories from this client, such as codex"),
          across_agents: recall.across_agents.describe("Include other clients' session episodes"),
        }),
      effect: "reads",
    },
    async (store, input) => describeHits(await store.recall({ ...input, limit: input.limit ?? DEFAULT_HITS })),
  ),
  tool(
    {
      name: "show",
      description: "Read the full text of a memory or commit by id.",
      input: z.strictObject({
        id: z.string(),
        offset: z.int().min(0).optional().describe("Where to go on in a long text"),
      }),
      effect: "reads",
    },
    async (store, { id, offset = 0 }) =>
      isCommitId(id)
        ? describeCommit(await store.showCommit(id), offset)
        : describeMemory(await store.show(id, { count: offset === 0 }), offset),
  ),
  tool(
    {
      name: "map",
      description: "See each module's purpose, exports, entry points and tests, by directory.",
      input: mapSchema.pick({ dir: true }).extend({ offset: z.int().min(0).optional() }),
      effect: "reads",
    },
    async (store, { dir, offset = 0 }) => describeMap(await store.map({ dir, wait_ms: MAP_WAIT_MS }), offset),
  ),
  tool(
    {
      name: "confirm",
      description: "After checking the code, say that a stale or drifted memory is still true. It is anchored afresh.",
      input: idSchema.extend(confirmSchema.shape),
      effect: "adds",
    },
    async (store, { id, anchors }) => describeConfirmed(await store.confirm(id, { anchors })),
  ),
  tool(
    {
      name: "forget",
      description: "Retire a memory that is wrong or no longer matters. The user can undo it.",
      input: idSchema.extend({
        ...forgetSchema.shape,
        quote: forgetSchema.shape.quote.describe("For a rule: the user's sentence that withdraws it"),
      }),
      effect: "retires",
    },
    async (store, { id, ...why }) => describeForgotten(await store.forget(id, why)),
  ),
];
