// Finds the rules in what the user has just typed, queues them, and decides whether to ask the agent to save one.
import type { HookEvent } from "../../model/hook-event.ts";
import { plainRules } from "../../model/rules.ts";
import type { SaveRequest } from "../../recall/inject/save-request.ts";
import { queueRefusal } from "../../recall/rules/notices.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import { type Finding, sourceKey } from "../extract/finding.ts";
import { isWanted } from "../extract/match-rules.ts";
import { withoutPurged } from "../extract/purged.ts";
import { enqueue } from "../save/pending.ts";
import type { Capture } from "../sessions/read-session.ts";
import { factsOf, isUnattended, type Session } from "../sessions/sessions.ts";
import { cuedSentences } from "./cues.ts";
import { cleanText, ruleFinding } from "./rule-finding.ts";
import { typedSentences } from "./typed.ts";
import { TypedLog } from "./typed-log.ts";

const LONG_PASTE_CHARS = 4000;

/** The typed sentences of a prompt, and of each comment that fired no hook. */
export interface Typing {
  prompt: string[] | undefined;
  comments: string[][];
  rules: string[];
}

/** The sentences that count as this person's own. Nobody types a plan, a template or a program's prompt. */
export function ownSentences({ engine }: Pick<Capture, "engine">, session: Session, text: string): string[] {
  const facts = factsOf(session);
  if (isUnattended(session, facts) || !isWanted(engine.settings, session, facts, { type: "prompt", text })) return [];
  // A long paste need not be searched for secrets where nothing beside it was typed.
  if (text.length > LONG_PASTE_CHARS && typedSentences(text).length === 0) return [];
  return typedSentences(cleanText(text, (words) => engine.redact(words).text));
}

/**
 * What has been typed since the last hook; nothing is written. `comments` come from the session log's tail, so most are
 * already logged.
 */
export function typingIn(capture: Capture, session: Session, event: HookEvent, comments: string[]): Typing {
  const log = new TypedLog(capture.state, session);
  const own = (text: string): string[] => ownSentences(capture, session, text);
  const prompt = event.kind !== "prompt" ? undefined : event.source ? [] : own(event.text);
  const newComments = comments.map(own).filter((sentences) => sentences.length > 0 && !log.has(sentences));
  const rules = capture.engine.settings.capture ? [...newComments, prompt ?? []].flatMap(plainRules) : [];
  return { prompt, comments: newComments, rules };
}

/** In a transaction: notes what was typed, queues its plain rules, and says whether to ask the agent to save one. */
export function noteTyping({ engine, state }: Capture, session: Session, typing: Typing): SaveRequest | undefined {
  const { prompt, comments, rules } = typing;
  if (!prompt && comments.length === 0) return undefined;
  const { agent, session: id, top, branch } = session;
  const log = new TypedLog(state, session);
  const sentences = [...comments.flat(), ...(prompt ?? [])];
  const findings = rules.map(
    (rule): Finding => ({
      ...ruleFinding(sourceKey(agent, id, String(Date.now())), rule, undefined),
      agent,
      session: id,
      top,
      branch,
      isLive: true,
    }),
  );
  for (const comment of comments) log.add(comment);
  if (prompt) {
    log.startTurn();
    log.add(prompt);
  }
  if (!engine.settings.capture) return undefined;
  if (rules.length > 0) {
    const allowed = withoutPurged(new PurgeBlocklist(engine), findings);
    if (allowed.length < findings.length) queueRefusal(state, "purged", sourceKey(agent, id), true);
    enqueue({ engine, state }, allowed);
  }
  const repeated = log.countRepeats(sentences);
  const cued = cuedSentences(sentences);
  if (rules.length > 0) return { reason: "kept", sentences: [...new Set([...rules, ...cued])] };
  if (repeated.length > 0) return { reason: "repeated", sentences: [...repeated, ...cued] };
  return cued.length > 0 ? { reason: "cue", sentences: cued } : undefined;
}
