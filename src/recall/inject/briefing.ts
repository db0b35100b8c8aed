// What a session or a subagent is told as it starts. No memory is included just for being recent.

import { LIMITS } from "../../model/limits.ts";
import { KINDS, ORIGINS } from "../../model/vocabulary.ts";
import { type MemoryEntry, ownAgent, USERS_RULES } from "../../store/index.ts";
import { namedInInstructions } from "../commands/instructions.ts";
import { type Purpose, recentRuns } from "../commands/runs.ts";
import { type WorkingCommand, workingCommands } from "../commands/working.ts";
import { readFalseLines } from "../repo-index/false-lines.ts";
import { readStamp } from "../repo-index/stamp.ts";
import type { RuleStore } from "../rules/rule-store.ts";
import { earnedIds } from "../usage/usage.ts";
import { briefRules } from "./brief-rules.ts";
import { estimateTokens } from "./budget.ts";
import { bytesOf, type Context, joinContexts } from "./context.ts";
import { falseInstructionLines, type SessionPlace } from "./false-instructions.ts";
import { defuse } from "./fence.ts";
import { provenFixes } from "./fix-offers.ts";
import { budgetOf, type InjectionTarget, type Offer, pack, SIZES, show } from "./pack.ts";
import { pinsOf } from "./pins.ts";

const LABELS: Record<Purpose, string> = {
  build: "Build",
  test: "Test",
  lint: "Lint",
  format: "Format",
  typecheck: "Type-check",
  check: "Check",
  generate: "Generate code",
};

const described = ({ command, folder, sessions }: WorkingCommand): string =>
  `\`${command}\`${folder && ` in \`${folder}\``} (worked in ${sessions} sessions)`;

/** How to build, test and check the project: one line for each purpose, defused, to go inside the fence. */
function commandLines({ engine, state, scope, top }: InjectionTarget): string[] {
  const { storePaths, settings } = engine;
  // The owner wants to see all that is captured before an agent does, and these lines pass through no inbox.
  if (settings.review === "all") return [];
  const working = workingCommands(recentRuns(state, ownAgent(scope)));
  if (working.size === 0) return [];
  // Before the first refresh, only the check of false lines that `init` made knows which files import which.
  const files = readStamp(storePaths.root, settings)?.canon ?? readFalseLines(storePaths.root)?.files ?? [];
  const isNamed = namedInInstructions(scope.reader ?? "", top, files);
  const lines = Object.entries(LABELS).flatMap(([purpose, label]) => {
    const commands = working.get(purpose as Purpose)?.filter(({ stem }) => !isNamed(stem)) ?? [];
    return commands.length > 0 ? defuse(`- ${label}: ${commands.map(described).join("; ")}`) : [];
  });
  // The owner may have called something a secret since it was counted.
  return settings.redact.length > 0 ? lines.filter((line) => engine.redact(line).text === line) : lines;
}

/** More memories are read than fit, in case some are withheld or too long. */
const CONSIDERED = 30;
const MOST_EARNED = 5;
const LEAST_TOKENS = 300;
/** Room for the fence, and for word of stale memories and of the inbox. */
const FRAME_BYTES = 400;

/** Preferences from a teammate, an agent or an import. They are meant to be followed, but are not the user's words. */
function othersPreferences({ engine, scope }: InjectionTarget): MemoryEntry[] {
  const origin = ORIGINS.filter((other) => !USERS_RULES.origin.some((own) => own === other));
  return engine.catalog.memories(scope, {
    ...USERS_RULES,
    origin,
    isPublished: false,
    lacks: "paths",
    order: "newest",
    limit: CONSIDERED,
  });
}

function mostUsedMemories({ engine, scope, state }: InjectionTarget): MemoryEntry[] {
  const kind = KINDS.filter((other) => !["preference", "episode", "fix", "person"].includes(other));
  return earnedIds(state, CONSIDERED, "opened_by_agents")
    .flatMap((id) => engine.catalog.memories(scope, { id, status: "active", kind }))
    .slice(0, MOST_EARNED);
}

const lineOf = (item: Offer | string): string => (typeof item === "string" ? item : item.line);

/** What every context is given. The pins' room is set aside first, so that many rules cannot crowd them out. */
export function rulesAndPins(target: InjectionTarget): ReturnType<typeof briefRules> {
  const { offers, messages } = pinsOf(target);
  const linesOf = (areRules: boolean): string[] => offers.filter(({ isRule }) => isRule === areRules).map(lineOf);
  // The rules' heading is in the room that `briefRules` keeps anyway.
  const reserved = bytesOf({ data: linesOf(false), notes: linesOf(true) });
  const { context, comments } = briefRules(
    { ...target, capBytes: target.capBytes - reserved },
    offers.map(({ entry }) => entry.id),
  );
  const unseen = offers.filter(({ entry }) => !target.shown.has(entry));
  return { context: joinContexts(context, show(target, unseen), { messages }), comments };
}

/** The rules and the pins, and then as many of the lines as the client has room for. */
function afterRules(target: InjectionTarget, chooseLines: (tokens: number) => (Offer | string)[]): Context {
  const { context, comments } = rulesAndPins(target);
  let room = target.capBytes - bytesOf(context) - FRAME_BYTES;
  const fits = (item: Offer | string): boolean => {
    const size = Buffer.byteLength(lineOf(item)) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  };
  // The more room the rules take, the less else is said.
  const tokens = Math.max(LIMITS.briefingTokens - estimateTokens(context.rules?.join("\n") ?? ""), LEAST_TOKENS);
  const lines = [...chooseLines(tokens), ...comments].filter(fits);
  show(
    target,
    lines.filter((item) => typeof item !== "string"),
  );
  return joinContexts(context, { data: lines.map(lineOf) });
}

function packUnseen(target: InjectionTarget, entries: MemoryEntry[], tokens: number): Offer[] {
  const unseen = entries.filter((entry) => !target.shown.has(entry));
  return pack(target, unseen, { budget: budgetOf(tokens), sizes: SIZES.briefing });
}

/** What the personal store holds besides rules. The owner put it there for every session. */
function personalNotes(target: InjectionTarget): Offer[] {
  const notesIn = ({ engine, scope }: RuleStore): Offer[] => {
    const filter = { status: "active", lacks: "paths", order: "newest", limit: CONSIDERED } as const;
    const kind = KINDS.filter((other) => other !== "preference");
    const inPersonal = { ...target, engine, scope };
    const entries = [...othersPreferences(inPersonal), ...engine.catalog.memories(scope, { ...filter, kind })];
    return packUnseen(inPersonal, entries, LEAST_TOKENS).map((offer) => ({ ...offer, isPersonal: true }));
  };
  return target.personal(notesIn) ?? [];
}

/** `leftOff` is empty for a session that goes on, and a resumed one still has the commands in its context. */
export function briefing(
  target: InjectionTarget,
  where: SessionPlace,
  leftOff: Offer[],
  isNewContext: boolean,
): Context {
  return afterRules(target, (tokens) => [
    ...(isNewContext ? [...falseInstructionLines(target, where), ...commandLines(target)] : []),
    ...leftOff.filter(({ entry }) => !target.shown.has(entry)),
    ...personalNotes(target),
    ...packUnseen(target, [...provenFixes(target), ...mostUsedMemories(target), ...othersPreferences(target)], tokens),
  ]);
}

/** A subagent has its task from its parent, but not the user's rules. */
export const subagentBriefing = (target: InjectionTarget): Context =>
  afterRules(target, (tokens) => packUnseen(target, othersPreferences(target), tokens));
