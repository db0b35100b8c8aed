// What the judges are asked. A case is some `context` and the `items` to be judged in it. An item's id is a hash of its
// place and its text, so that a label holds in any run that says the same thing at the same moment.
import { createHash } from "node:crypto";
import { fixesOf, injectionsOf, linesOf, requestOf, stableText } from "./injected-text.js";
import { ending, shorten } from "./text.js";

const SAMPLE_SESSIONS = 4;
/** The ninth to the twelfth. */
const TENTH_FROM = 8;

const hash = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10);
const ofKind = (events, ...kinds) => events.filter(({ kind }) => kinds.includes(kind));

/** Counts only events of one kind, since saves add events in some runs. */
function placeOf({ name, events }, index) {
  const { kind } = events[index];
  return [name, kind, ofKind(events.slice(0, index), kind).length];
}

/** The order in which sessions are put to the judges, which owes nothing to their project or their date. */
export const inJudgingOrder = (a, b) => hash(a.name).localeCompare(hash(b.name));

function caseOf(session, index, lines, context) {
  const items = lines.map((line) => ({ ...line, id: hash(placeOf(session, index), line.text) }));
  return {
    session,
    event: session.events[index],
    items,
    context: context.filter(Boolean).join("\n").replaceAll(session.root, "."),
  };
}

const casesIn = (sessions, make) =>
  sessions.flatMap((session) => session.events.flatMap((event, index) => make(session, event, index) || []));

function listed(title, texts, most, size) {
  const distinct = [...new Set(texts.map((text) => shorten(text, size)))];
  const step = Math.max(1, distinct.length / most);
  const spread = distinct.slice(0, most).map((_, index) => distinct[Math.floor(index * step)]);
  return distinct.length > 0 && [`${title} (${spread.length} of ${distinct.length}):`, ...spread].join("\n  ");
}

/** The briefing at `index`, beside what the session did after it. */
function briefingCase(session, index, lines) {
  const texts = (kind) =>
    ofKind(session.events.slice(index), kind).map(({ text }) => text.replaceAll(`${session.root}/`, ""));
  const [first, ...later] = texts("prompt");
  const before = ofKind(session.events.slice(0, index), "prompt").at(-1);
  return caseOf(session, index, lines, [
    before && `Prompt before the context was compacted: ${shorten(before.text, 500)}`,
    `First prompt: ${shorten(first ?? "(none)", 1200)}`,
    listed("Later prompts", later, 10, 200),
    listed("Commands", texts("command"), 20, 130),
    listed("Files", texts("file"), 15, 100),
    `Last reply: ${shorten(texts("reply").at(-1), 400)}`,
  ]);
}

/**
 * The sample, whose cases have a `period`, depends on the data alone. It passes over a session that was resumed, or in
 * which nothing was asked. With real history every other briefing is judged too, apart from its rules.
 */
export function briefingCases({ sessions }) {
  const fit = sessions.filter(({ events }) => events[0].source === "startup" && ofKind(events, "prompt").length > 0);
  const last = fit.slice(1).slice(-SAMPLE_SESSIONS);
  const tenth = fit.slice(TENTH_FROM, TENTH_FROM + SAMPLE_SESSIONS).filter((session) => !last.includes(session));
  return casesIn(sessions, (session, event, index) => {
    if (event.kind !== "start") return undefined;
    const period = index === 0 && ((last.includes(session) && "last") || (tenth.includes(session) && "tenth"));
    if (period) return { ...briefingCase(session, 0, linesOf(event)), period, isComparable: tenth.length > 0 };
    return session.commit && briefingCase(session, index, injectionsOf(event));
  });
}

function turnBefore(events, index, size) {
  const [prompt, reply] = ["prompt", "reply"].map((kind) => ofKind(events.slice(0, index), kind).at(-1));
  return [
    prompt && `Earlier prompt: ${shorten(prompt.text, 150)}`,
    reply && `Earlier reply: ${ending(reply.text, size)}`,
  ];
}

/** What the agent said from `index` to the end of the turn. */
function repliesAfter(events, index) {
  const later = ofKind(events.slice(index + 1), "prompt", "reply");
  const turnEnd = later.findIndex(({ kind }) => kind === "prompt");
  return turnEnd < 0 ? later : later.slice(0, turnEnd);
}

function injectionContext({ events }, event, index) {
  const prompts = ofKind(events.slice(0, index + 1), "prompt");
  const replies = repliesAfter(events, index);
  const opening = prompts.length > 1 && `Opening prompt: ${shorten(prompts[0].text, 400)}`;
  const lastReply = replies.length > 0 && `Reply: ${shorten(replies.at(-1).text, 350)}`;
  if (event.kind === "prompt")
    return [opening, ...turnBefore(events, index, 250), `PROMPT: ${shorten(event.text, 700)}`, lastReply];
  const reply = ofKind(events.slice(0, index), "reply").at(-1);
  return [
    opening,
    `PROMPT: ${shorten(prompts.at(-1)?.text ?? "(none)", 700)}`,
    reply && `Said before: ${ending(reply.text, 200)}`,
    `OPENED (${event.tool ?? event.kind}): ${shorten(event.text, 300)}`,
    replies.length > 1 && `Said next: ${shorten(replies[0].text, 250)}`,
    lastReply,
  ];
}

/** At a prompt or a file. Fixes for an error, and briefings, have tasks of their own. */
export const injectionCases = ({ sessions }) =>
  casesIn(sessions, (session, event, index) => {
    const lines = injectionsOf(event).filter(({ occasion }) => occasion === "prompt" || occasion === "file");
    return lines.length > 0 && caseOf(session, index, lines, injectionContext(session, event, index));
  });

export const fixCases = ({ sessions }) =>
  casesIn(sessions, (session, event, index) => {
    if (fixesOf(event).length === 0) return undefined;
    const next = ofKind(session.events.slice(index + 1), "command", "file").filter(({ tool }) => tool !== "Read");
    const describe = ({ kind, text, failed }) =>
      kind === "file" ? `Then edited: ${text}` : `Then ran: ${shorten(text, 200)}${failed ? " (failed)" : ""}`;
    return caseOf(session, index, fixesOf(event), [
      `COMMAND: ${shorten(event.text, 400)}`,
      `OUTPUT: ${shorten(event.output, 1000)}`,
      ...next.slice(0, 5).map(describe),
    ]);
  });

/** Only the request's first sentence counts: what follows may speak of related rules, which each save changes. */
export const requestId = (session, index) =>
  hash("request", placeOf(session, index), stableText(requestOf(session.events[index]).split(". ")[0]));

export const requestCases = ({ sessions }) =>
  casesIn(sessions, (session, event, index) => {
    if (!requestOf(event)) return undefined;
    // At a tool's hook, the request is about the last thing that the user typed.
    const typed = ofKind(session.events.slice(0, index + 1), "prompt", "comment").at(-1);
    // Line breaks stay, since a quote must be exact.
    const message = typed?.text.length <= 3000 ? typed.text : shorten(typed?.text, 3000);
    const [, reply] = turnBefore(session.events, session.events.indexOf(typed), 400);
    const text = shorten(stableText(event.context.replace(/<kedge-memory>.*<\/kedge-memory>/s, "")), 1200);
    return {
      session,
      items: [{ id: requestId(session, index), text }],
      context: [reply, `<user-message>\n${message}\n</user-message>`].filter(Boolean).join("\n"),
    };
  });

/** By the name of the file of instructions. */
export const TASKS = {
  briefings: briefingCases,
  injections: injectionCases,
  fixes: fixCases,
  "stand-in": requestCases,
};
