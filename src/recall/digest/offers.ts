import { LIMITS } from "../../model/limits.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import { Budget, estimateTokens } from "../budget.ts";
import { defuse, fence } from "../fence.ts";
import type { Showable } from "../shown.ts";
import type { ClientCanon } from "./client-canon.ts";
import type { Line } from "./digest.ts";

const SIZES = [800, 240];
const LABEL_CHARS = 160;

/** The id is a hash of the text already. */
const showable = ({ id }: Line): Showable => ({ id, text_hash: "" });

function lineOf({ id, source, heading, text }: Line, size: number): string {
  const label = `${id} canon from ${shorten(source, LABEL_CHARS)}`;
  return `- ${defuse(oneLine(visible(`[${label}] ${heading && `${shorten(heading, LABEL_CHARS)}: `}${shorten(text, size)}`)))}`;
}

/** The canon that a prompt calls for, in the room that the lines already `taken` leave. */
export function canonOffers(
  canon: ClientCanon,
  prompt: string,
  taken: string[],
  isShown: (entry: Showable) => boolean,
): { entry: Showable; line: string }[] {
  const offers: { entry: Showable; line: string }[] = [];
  const room = LIMITS.promptMatches - taken.length;
  if (room <= 0) return offers;
  const budget = new Budget(LIMITS.promptTokens - estimateTokens(fence(taken)));
  for (const passage of [...canon.routesFor(prompt), ...canon.passagesFor(prompt)]) {
    const isSaid = [...taken, ...offers.map(({ line }) => line)].some((line) => line.includes(passage.text));
    if (isSaid || isShown(showable(passage)) || offers.some(({ entry }) => entry.id === passage.id)) continue;
    const line = SIZES.map((size) => lineOf(passage, size)).find((candidate) => budget.take(candidate));
    if (line && offers.push({ entry: showable(passage), line }) === room) break;
  }
  return offers;
}
