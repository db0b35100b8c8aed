// Plays a new session's start, and then its first prompt, to the code that answers hooks.
import { branchOf } from "../../capture/sessions/track.ts";
import { randomHex } from "../../platform/hash.ts";
import type { Omission } from "../../recall/inject/shown.ts";
import { scopeFor } from "../../recall/inject/target.ts";
import type { ClientCanon } from "../../recall/repo-index/client-canon.ts";
import { answeringNote, isShortQuestion } from "../../recall/semantic/answering-note.ts";
import { installedModel } from "../../recall/semantic/load-model.ts";
import { isForModel, type PromptMeaning } from "../../recall/semantic/prompt-meaning.ts";
import { quantise } from "../../recall/semantic/vectors.ts";
import { withState } from "../capture.ts";
import { dryHook } from "../dry-hook.ts";
import type { Environment } from "../locate.ts";
import { type Places, readIn } from "../places/places.ts";
import type { Request } from "../request.ts";
import { HookLogs, type Told } from "./logs.ts";

/** What one hook would do. */
export interface Pass {
  told: Told[];
  /** All its lines inside the fence, with those that no memory holds. */
  data: string[];
  omitted: Map<string, Omission>;
  canon: ClientCanon;
  /** The turns at which work left off on other branches, each with its branch. */
  otherBranches: Map<string, string>;
}

export interface Trial {
  client: string;
  briefing: Pass;
  /** Absent where only an id was asked about. */
  prompt: Pass | undefined;
}

/** Only a server runs the model for a prompt. A session's route is then that server's process id. */
async function meaningOf({ engine }: Request, client: string, text: string): Promise<PromptMeaning | undefined> {
  const sql = "SELECT route FROM sessions WHERE agent = ? AND route <> '' ORDER BY seen_ms DESC";
  const isServed = Number(withState(engine, (state) => state.get<{ route: string }>(sql, client))?.route) > 0;
  if (!isServed || !isForModel(text)) return undefined;
  const model = await installedModel(engine.storePaths.home, { reranker: false }).catch(() => undefined);
  if (!model) return undefined;
  const vector = quantise(await model.embed(text));
  const isAsked = isShortQuestion(text);
  const answer = isAsked ? await answeringNote(engine, model, vector, scopeFor(engine, client)) : undefined;
  return { tag: model.tag, vector, answer };
}

export async function tryHooksOn(places: Places, here: Environment, client: string, text: string): Promise<Trial> {
  const session = randomHex(8);
  const play = (hook: Omit<Parameters<typeof dryHook>[2], "client">): Promise<Pass> =>
    dryHook(places, here, { client, ...hook }, ({ data = [] }, { engine, state, canon, top }) => {
      const logs = new HookLogs(state, { agent: client, session });
      const omitted = new Map(logs.leftOut().map(({ id, reason }) => [id, reason]));
      const sql = "SELECT memory_id AS id, branch FROM left_off WHERE top = ? AND branch NOT IN ('', ?)";
      const rows = state.all<{ id: string; branch: string }>(sql, top, branchOf(engine, here.project) ?? "");
      const otherBranches = new Map(rows.map(({ id, branch }) => [id, branch]));
      return { told: logs.all().reverse(), data, omitted, canon: canon(), otherBranches };
    });
  const briefing = await play({ event: { kind: "session-start", source: "startup", session } });
  if (!text) return { client, briefing, prompt: undefined };
  const meaning = await readIn(places.own, (request) => meaningOf(request, client, text));
  return { client, briefing, prompt: await play({ event: { kind: "prompt", text, session }, meaning }) };
}
