import { checkQuote, type Quoted } from "../../capture/rules/quote.ts";
import { TypedLog } from "../../capture/rules/typed-log.ts";
import { KedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { ForgetInput } from "../../model/schemas/memory.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import { queueNotice } from "../../recall/rules/notices.ts";
import {
  EVERY_AGENT,
  type MemoryPlan,
  mustPropose,
  proposeForgetting,
  Scrubber,
  type Waiting,
} from "../../store/index.ts";
import { destinationOf } from "../../store/sharing/index.ts";
import { withState } from "../capture.ts";
import { planMuting, publishedEntry } from "../published/choices.ts";
import type { Request } from "../request.ts";
import { whyNotRetire } from "./save-plan.ts";
import { change, type MemoryChangeOptions, underReview } from "./writing.ts";

export interface Forgotten extends Waiting {
  id: string;
  seq: number;
  redacted: string[];
  /** It is published, so it is only muted on this machine. */
  muted?: true;
  /** The hub's project, if it is shared: the next sync retires it there, for every member. */
  shared_with?: string | undefined;
  /** Why the request waits for the owner, if it does. */
  review?: string | undefined;
}

function refuseUnlessAsked({ sessionEngine: engine, caller }: Request, id: string, quote: string): Quoted {
  const refusal = (why: string): KedgeError =>
    new KedgeError(
      "OWNER_ONLY",
      `${id} was not forgotten, because ${why}.`,
      `Ask the user to run \`kedge forget ${id}\`.`,
    );
  const quoted = withState(engine, (state) => checkQuote({ engine, state }, caller, quote));
  if (quoted === "unattended") throw refusal("no person is in this session");
  if (topicTerms(quoted.text).length === 0) throw refusal("the quote does not say what to forget");
  const why = !caller.needsReview && whyNotRetire(quoted, undefined);
  if (why) throw refusal(why);
  return quoted;
}

/** A `quote` is for one id: a sentence of the user's withdraws one rule. */
export async function forget(
  call: Request,
  ids: string[],
  { reason = "", quote }: ForgetInput,
  options?: MemoryChangeOptions,
): Promise<Forgotten[]> {
  const { review, ...request } = underReview(call);
  const quoted = quote === undefined ? undefined : refuseUnlessAsked(request, ids.join(), quote);
  const caller = { ...request.caller, mayRetireRules: quote !== undefined };
  const scrub = new Scrubber(request.engine);
  const planOne = (memories: MemoryPlan, id: string): Forgotten & { wasRule?: boolean } => {
    const entry = publishedEntry(request.engine, id);
    if (entry) return { id, seq: planMuting(memories, entry), redacted: [], muted: true };
    const why = scrub.line(reason);
    if (review && mustPropose(memories, memories.byId(id))) {
      const { seq, memory } = proposeForgetting(memories, memories.byId(id), why);
      return { id, seq, redacted: scrub.kinds, proposal: memory.id, review };
    }
    const wasRule = quoted && instructionOf(memories.byId(id).memory) !== undefined;
    // The catalog is asked, since a memory whose text is lost can be forgotten too.
    const isShared = !!request.engine.catalog.memory(EVERY_AGENT, { id, isShareable: true });
    const shared_with = isShared && destinationOf(request.engine.storePaths, { id, sync_class: "shareable" });
    return { id, seq: memories.forget(id, why), redacted: scrub.kinds, wasRule, ...(shared_with && { shared_with }) };
  };
  const planned = await change({ ...request, caller }, (memories) => ids.map((id) => planOne(memories, id)), options);
  return planned.map(({ wasRule, ...forgotten }) => {
    if (quoted && wasRule && !options?.dryRun)
      request.usage.use((state) => {
        queueNotice(state, "retired", forgotten.id);
        new TypedLog(state, { agent: caller.agent ?? "", session: quoted.session }).noteRetired(forgotten.id);
      });
    return forgotten;
  });
}
