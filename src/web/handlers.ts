// What the server does for each route of the page's API: the schema of its input, and the call to the store.
import * as z from "zod";
import type { Store } from "../api/store.ts";
import { waitingGuard } from "../model/guards.ts";
import { activitySchema, browseSchema, sessionReportSchema } from "../model/schemas/browse.ts";
import { dreamChoiceSchema, dreamUndoSchema } from "../model/schemas/dream.ts";
import { editSchema, forgetSchema, idSchema, memoryId, seenSchema } from "../model/schemas/memory.ts";
import { changeIdSchema, changeListSchema, choiceSchema, scanSchema } from "../model/schemas/review.ts";
import { transcriptReadSchema } from "../model/schemas/transcript.ts";
import { validate } from "../model/schemas/validate.ts";
import type { Watcher } from "../review/watcher.ts";
import type { Page } from "./access.ts";
import type { Jobs } from "./command-job.ts";
import { dreamPage } from "./dream-page.ts";
import { inboxPage, memoryPage, refuseIfJudgedOtherwise } from "./memory-page.ts";
import type { ReviewGateway } from "./review-gateway.ts";
import type { ResponseOf, RouteName } from "./routes.ts";

/** What one request has to work with. */
export interface Call {
  store: Store;
  gateway: ReviewGateway;
  watcher: Watcher | undefined;
  jobs: Jobs;
  page: Page;
  signal: AbortSignal;
}

type Handler<Response> = (input: unknown, call: Call) => Promise<Response>;

function route<Schema extends z.ZodType, Response>(
  schema: Schema,
  answer: (input: z.output<Schema>, call: Call) => Response | Promise<Response>,
): Handler<Response> {
  return async (input, call) => answer(validate(schema, input), call);
}

const nothing = z.strictObject({});
const check = z.strictObject({ again: z.boolean().default(false) });
const decision = z.strictObject({ candidates: z.array(seenSchema) });
const idsOf = (memories: { id: string }[]): string[] => memories.map(({ id }) => id);

/** Every schema is strict, and none has a field for a path. */
export const HANDLERS: { [Name in RouteName]: Handler<ResponseOf<Name>> } = {
  overview: route(z.strictObject({ rescan: z.boolean().default(false) }), async (input, { store, watcher }) => ({
    ...(await store.overview(input)),
    watcher: watcher?.status() ?? null,
  })),

  memories: route(browseSchema.omit({ file: true }), (input, { store }) => store.browse(input)),
  memory: route(idSchema, ({ id }, { store }) => memoryPage(store, id)),
  "memory/edit": route(
    editSchema.omit({ anchors: true, share: true, if_hash: true }).extend(seenSchema.shape),
    ({ id, hash, status, ...edit }, { store, signal }) =>
      store.edit(id, edit, { seen: [{ id, hash, status }], signal }),
  ),
  "memory/share": route(seenSchema.extend({ share: z.boolean() }), ({ share, ...seen }, { store, signal }) =>
    store.edit(seen.id, { share }, { seen: [seen], signal }),
  ),
  "memory/pin": route(seenSchema.extend({ pin: z.boolean() }), ({ pin, ...seen }, { store, signal }) =>
    store[pin ? "pin" : "unpin"]([seen.id], { seen: [seen], signal }),
  ),
  "memory/confirm": route(
    seenSchema.extend({ reason: z.string().nullable() }),
    async ({ reason, ...seen }, { store, signal }) => {
      await refuseIfJudgedOtherwise(store, seen.id, { reason });
      return store.confirm(seen.id, {}, { seen: [seen], signal });
    },
  ),
  "memory/forget": route(seenSchema.extend(forgetSchema.shape), ({ id, hash, status, ...input }, { store, signal }) =>
    store.forget(id, input, { seen: [{ id, hash, status }], signal }),
  ),
  "memory/undo": route(seenSchema, async (seen, { store, signal }) => {
    await refuseIfJudgedOtherwise(store, seen.id, { status: seen.status });
    return store.undo(seen.id, { seen: [seen], signal });
  }),

  inbox: route(browseSchema.pick({ cursor: true }), ({ cursor }, { store }) => inboxPage(store, cursor)),
  "guard/rehearse": route(idSchema, async ({ id }, { store }) => {
    const guard = waitingGuard(await store.show(id, { count: false }));
    const [rehearsal = null] = await store.rehearse(guard ? [guard] : []);
    return { rehearsal };
  }),
  "inbox/accept": route(
    decision.extend({ affected: z.array(seenSchema) }),
    async ({ candidates, affected }, { store, signal }) => ({
      decided: await store.accept(idsOf(candidates), { seen: [...candidates, ...affected], signal }),
    }),
  ),
  "inbox/reject": route(decision, async ({ candidates }, { store, signal }) => ({
    decided: await store.reject(idsOf(candidates), { seen: candidates, signal }),
  })),

  changes: route(changeListSchema, (input, { gateway, signal }) => gateway.review.list(input, { signal })),
  "changes/scan": route(
    scanSchema.pick({ capture: true }).extend({ id: memoryId.optional(), cursor: z.string().optional() }),
    (input, { gateway, signal }) => gateway.scan(input, signal),
  ),
  "changes/restore": route(nothing, (_, { gateway, signal }) => gateway.review.restore({ all: true }, { signal })),
  "change/preview": route(changeIdSchema, ({ change_id }, { gateway, page, signal }) =>
    gateway.preview(change_id, page, signal),
  ),
  "change/resolve": route(
    choiceSchema.extend({ nonce: z.string() }),
    ({ nonce, ...choice }, { gateway, page, signal }) => gateway.resolve(nonce, choice, page, signal),
  ),

  transcript: route(transcriptReadSchema, (input, { store }) => store.transcripts.read(input)),

  dream: route(
    dreamChoiceSchema.pick({ dream_id: true }).extend({ cursor: z.int().min(0).default(0) }),
    async ({ dream_id, cursor }, { store, jobs }) => ({
      job: jobs.dream.state,
      ...(await dreamPage(store, dream_id, cursor)),
    }),
  ),
  "dream/start": route(nothing, (_, { jobs }) => jobs.dream.start()),
  "dream/apply": route(dreamChoiceSchema.required(), async (choice, { store, signal }) => {
    const { applied } = await store.dreams.apply(choice, { signal });
    return { applied };
  }),
  "dream/undo": route(dreamUndoSchema, ({ id }, { store, signal }) => store.dreams.undo(id, { signal })),

  doctor: route(check, ({ again }, { jobs }) => jobs.doctor.ask(again)),
  status: route(check, ({ again }, { jobs }) => jobs.status.ask(again)),
  instructions: route(check, ({ again }, { jobs }) => jobs.instructions.ask(again)),
  published: route(nothing, async (_, { store }) => ({ published: await store.published() })),
  activity: route(activitySchema, (input, { store }) => store.activity(input)),
  freshness: route(nothing, (_, { store }) => store.freshness()),
  usage: route(nothing, async (_, { store }) => ({ most_used: await store.mostUsed() })),
  sessions: route(sessionReportSchema, (input, { store }) => store.sessions(input)),
  session: route(z.strictObject({ agent: z.string(), session: z.string() }), async (id, { store }) => ({
    report: await store.session(id),
  })),
};
