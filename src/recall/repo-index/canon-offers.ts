import { statementKey } from "../../code/canon/statements.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { type Scope, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { eachMatchesSearch } from "../index/search-index.ts";
import { STOP_WORDS } from "../index/stop-words.ts";
import { termsOf } from "../index/terms.ts";
import { Budget, estimateTokens } from "../inject/budget.ts";
import { defuse, fence } from "../inject/fence.ts";
import type { Showable, Shown } from "../inject/shown.ts";
import type { ClientCanon } from "./client-canon.ts";
import type { Line } from "./repo-index.ts";

const SIZES = [800, 240];
const LABEL_CHARS = 160;
const TERMS_COMPARED = 4;

interface Offered {
  entry: Showable;
  line: string;
}

/** The id is a hash of the text already. */
const showable = ({ id }: Line): Showable => ({ id, text_hash: "" });

function lineOf({ id, source, heading, text }: Line, size: number): string {
  const label = `${id} canon from ${shorten(source, LABEL_CHARS)}`;
  return `- ${defuse(oneLine(visible(`[${label}] ${heading && `${shorten(heading, LABEL_CHARS)}: `}${shorten(text, size)}`)))}`;
}

/** Whether the reader has been given a memory that says the same. */
function isRemembered(engine: StoreEngine, scope: Scope, text: string, ids: string[]): boolean {
  // The index rules out nearly all of them without a file being read.
  const terms = termsOf(statementKey(text))
    .filter((term) => !STOP_WORDS.has(term))
    .map((term) => `"${term}"`);
  if (ids.length === 0 || terms.length === 0) return false;
  const holdsTerms = eachMatchesSearch(terms.slice(0, TERMS_COMPARED).join(" "));
  const shown = engine.catalog.memories(scope, { id: ids, status: "active", ifActive: [holdsTerms] });
  return shown.some((entry) => statementKey(verifiedMemory(engine, entry)?.body ?? "") === statementKey(text));
}

/** The offers of memories for a prompt, and then the canon that it calls for, in the room that they leave. */
export function withCanonOffers(
  engine: StoreEngine,
  scope: Scope,
  canon: ClientCanon,
  prompt: string,
  memories: Offered[],
  shown: Shown,
): Offered[] {
  const offers = [...memories];
  const passages = offers.length < LIMITS.promptMatches ? canon.calledFor(prompt) : [];
  if (passages.length === 0) return offers;
  const isShown = (one: Showable): boolean => shown.has(one) || offers.some(({ entry }) => entry.id === one.id);
  const ids = [...shown.ids(), ...offers.map(({ entry }) => entry.id)];
  const budget = new Budget(LIMITS.promptTokens - estimateTokens(fence(offers.map(({ line }) => line))));
  for (const passage of passages) {
    if (isShown(showable(passage)) || isRemembered(engine, scope, passage.text, ids)) continue;
    const line = SIZES.map((size) => lineOf(passage, size)).find((candidate) => budget.take(candidate));
    if (line && offers.push({ entry: showable(passage), line }) === LIMITS.promptMatches) break;
  }
  return offers;
}
