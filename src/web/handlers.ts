import * as z from "zod";
import type { Diagnosis } from "../api/doctor.ts";
import type { Store } from "../api/store.ts";
import { activitySchema, browseSchema, sessionLogSchema } from "../model/browse-schemas.ts";
import { dreamChoiceSchema, dreamUndoSchema } from "../model/dream-schemas.ts";
import { changeIdSchema, changeListSchema, choiceSchema, scanSchema } from "../model/review-schemas.ts";
import { editSchema, forgetSchema, idSchema, idsSchema, memoryId } from "../model/schemas.ts";
import { transcriptReadSchema } from "../model/transcript-schemas.ts";
import { validate } from "../model/validate.ts";
import type { Watcher } from "../review/watcher.ts";
import type { Page } from "./access.ts";
import type { CommandJob } from "./command-job.ts";
import { dreamPage } from "./dream-page.ts";
import type { ReviewDesk } from "./review-desk.ts";
import type { ResponseOf, RouteName } from "./routes.ts";

/** What one request has to work with. */
export interface Call {
  store: Store;
  desk: ReviewDesk;
  watcher: Watcher | undefined;
  doctor: CommandJob<Diagnosis>;
  dreamer: CommandJob<{ dream_id: string }>;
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

/** Every schema is strict, and none has a field for a path. */
export const HANDLERS: { [Name in RouteName]: Handler<ResponseOf<Name>> } = {
  overview: route(nothing, async (_, { store, watcher }) => ({
    ...(await store.overview()),
    watcher: watcher?.status() ?? null,
  })),

  memories: route(browseSchema.omit({ file: true }), (input, { store }) => store.browse(input)),
  memory: route(idSchema, async ({ id }, { store }) => ({
    memory: await store.show(id, { count: false }),
    history: await store.history(id),
    usage: await store.usage(id),
  })),
  "memory/edit": route(
    editSchema.omit({ anchors: true, share: true }).extend(idSchema.shape),
    ({ id, ...edit }, { store, signal }) => store.edit(id, edit, { signal }),
  ),
  "memory/share": route(idSchema.extend({ share: z.boolean() }), ({ id, share }, { store, signal }) =>
    store.edit(id, { share }, { signal }),
  ),
  "memory/confirm": route(idSchema, ({ id }, { store, signal }) => store.confirm(id, {}, { signal })),
  "memory/forget": route(idSchema.extend(forgetSchema.shape), ({ id, ...input }, { store, signal }) =>
    store.forget(id, input, { signal }),
  ),
  "memory/undo": route(idSchema, ({ id }, { store, signal }) => store.undo(id, { signal })),

  "inbox/accept": route(idsSchema, async ({ ids }, { store, signal }) => ({
    decided: await store.accept(ids, { signal }),
  })),
  "inbox/reject": route(idsSchema, async ({ ids }, { store, signal }) => ({
    decided: await store.reject(ids, { signal }),
  })),

  changes: route(changeListSchema, (input, { desk, signal }) => desk.review.list(input, { signal })),
  "changes/scan": route(
    scanSchema.pick({ capture: true }).extend({ id: memoryId.optional(), cursor: z.string().optional() }),
    (input, { desk, signal }) => desk.scan(input, signal),
  ),
  "change/preview": route(changeIdSchema, ({ change_id }, { desk, page, signal }) =>
    desk.preview(change_id, page, signal),
  ),
  "change/resolve": route(choiceSchema.extend({ nonce: z.string() }), ({ nonce, ...choice }, { desk, page, signal }) =>
    desk.resolve(nonce, choice, page, signal),
  ),

  transcript: route(transcriptReadSchema, (input, { store }) => store.transcripts.read(input)),

  dream: route(z.strictObject({ offset: z.int().min(0).default(0) }), async ({ offset }, { store, dreamer }) => ({
    job: dreamer.state,
    dream: await dreamPage(store, offset),
  })),
  "dream/start": route(nothing, (_, { dreamer }) => dreamer.ask(true)),
  "dream/apply": route(dreamChoiceSchema.required(), async (choice, { store, signal }) => {
    const { applied } = await store.dreams.apply(choice, { signal });
    return { applied };
  }),
  "dream/undo": route(dreamUndoSchema, ({ id }, { store, signal }) => store.dreams.undo(id, { signal })),

  doctor: route(z.strictObject({ again: z.boolean().default(false) }), ({ again }, { doctor }) => doctor.ask(again)),
  capture: route(nothing, (_, { store }) => store.captureStatus()),
  activity: route(activitySchema, (input, { store }) => store.activity(input)),
  freshness: route(nothing, (_, { store }) => store.freshness()),
  usage: route(nothing, async (_, { store }) => ({ most_used: await store.mostUsed() })),
  sessions: route(sessionLogSchema, async (input, { store }) => ({ sessions: await store.sessions(input) })),
};
