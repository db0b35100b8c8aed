import { checkQuote, type Quoted } from "../../capture/rules/quote.ts";
import { TypedLog } from "../../capture/rules/typed-log.ts";
import { KedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { ForgetInput } from "../../model/schemas/memory.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import { queueNotice } from "../../recall/rules/notices.ts";
import { mustPropose, proposeForgetting, Scrubber, type Waiting } from "../../store/index.ts";
import { withState } from "../capture.ts";
import { planMuting } from "../published/choices.ts";
import type { Request } from "../request.ts";
import { whyNotRetire } from "./save-plan.ts";
import { change, changePublished, type MemoryChangeOptions, underReview } from "./writing.ts";

export interface Forgotten extends Waiting {
  id: string;
  seq: number;
  redacted: string[];
  /** It is published, so it is only muted on this machine. */
  muted?: true;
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

export async function forget(
  call: Request,
  id: string,
  input: ForgetInput,
  options?: MemoryChangeOptions,
): Promise<Forgotten> {
  const { reason = "", quote } = input;
  const muted = await changePublished(call, id, planMuting, options);
  if (muted !== undefined) return { id, seq: muted, redacted: [], muted: true };
  const { review, ...request } = underReview(call);
  const quoted = quote === undefined ? undefined : refuseUnlessAsked(request, id, quote);
  const caller = { ...request.caller, mayRetireRules: quote !== undefined };
  const scrub = new Scrubber(request.engine);
  const { seq, wasRule, proposal } = await change(
    { ...request, caller },
    (memories) => {
      if (review && mustPropose(memories, memories.byId(id))) {
        const { seq, memory } = proposeForgetting(memories, memories.byId(id), scrub.line(reason));
        return { seq, proposal: memory.id };
      }
      const wasRule = quote !== undefined && instructionOf(memories.byId(id).memory) !== undefined;
      return { wasRule, seq: memories.forget(id, scrub.line(reason)) };
    },
    options,
  );
  if (quoted && wasRule && !options?.dryRun)
    request.usage.use((state) => {
      queueNotice(state, "retired", id);
      new TypedLog(state, { agent: caller.agent ?? "", session: quoted.session }).noteRetired(id);
    });
  return { id, seq, redacted: scrub.kinds, ...(proposal && { proposal, review }) };
}
