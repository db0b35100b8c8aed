// The table of the kinds of claim, and the two steps that use it: finding a text's claims, and testing them.
import { isRemoved } from "../../model/absence.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Claim } from "../../model/schemas/memory.ts";
import type { ClaimKind, Result, Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { dependency } from "./dependency.ts";
import { flagClaims } from "./flag.ts";
import { forceOf } from "./force.ts";
import { globClaims } from "./glob.ts";
import { manager } from "./manager.ts";
import { nameClaims } from "./name.ts";
import { pathClaims } from "./path.ts";
import { script } from "./script.ts";
import { settingClaims } from "./setting.ts";
import { isWithin, type Range, type Text } from "./text.ts";
import { version } from "./version.ts";
import { wordSearchOf } from "./word-search.ts";

/** Of two kinds that read the same words, the earlier counts. Symbols are tested with a parser, by their evidence. */
const KINDS: Partial<Record<Claim["kind"], ClaimKind>> = {
  path: pathClaims,
  glob: globClaims,
  script,
  manager,
  version,
  dependency,
  setting: settingClaims,
  flag: flagClaims,
  name: nameClaims,
};

const MOST_STATED = 200;

const kindOf = ({ readings }: Stated): Claim["kind"] | undefined => readings[0]?.kind;

export const wordsOf = ({ content }: Text, { start, end }: Range): string => content.slice(start, end);

/** The claims that a text makes of the code as it is, in order. */
export function claimsIn(text: Text): Stated[] {
  const all = Object.values(KINDS).flatMap((kind) => kind.find(text).slice(0, MOST_STATED));
  // What a text calls removed in one place is not claimed to be there in another.
  const removed = new Set(all.filter(({ start }) => isRemoved(text.content, start)).map((one) => wordsOf(text, one)));
  return all
    .flatMap((stated) => {
      const words = wordsOf(text, stated);
      const force = forceOf(kindOf(stated), stated, text, removed.has(words) || text.history.includes(words));
      return force === "claim" ? stated : force === "mention" ? { ...stated, isMention: true } : [];
    })
    .sort((a, b) => a.start - b.start);
}

export const testClaim = (claim: Claim, code: Codebase): Result => KINDS[claim.kind]?.test(claim, code);

/** Makes testing many claims cheaper than testing each. */
export function prepareTests(claims: Claim[], code: Codebase): void {
  for (const [kind, some] of groupBy(claims, (claim) => claim.kind)) KINDS[kind]?.prepare?.(some, code);
}

/** The same for all that some texts may claim. */
export function prepareTexts(texts: Text[], code: Codebase): void {
  // A large import must not keep every word that it has asked for.
  code.forget(wordSearchOf);
  for (const { find, prepare } of Object.values(KINDS)) {
    prepare?.(
      texts.flatMap(find).flatMap(({ readings }) => readings),
      code,
    );
  }
}

/** A claim that holds, and the file or folder that shows it. */
export interface Held {
  stated: Stated;
  claim: Claim;
  path: string;
}

/** The first reading that holds. */
export function firstHolding(stated: Stated, code: Codebase): Held | undefined {
  for (const claim of stated.readings) {
    const holdsIn = KINDS[claim.kind]?.holdsIn;
    const result = holdsIn ? undefined : testClaim(claim, code);
    const path = result?.holds ? result.path : holdsIn?.(claim, code);
    if (path !== undefined) return { stated, claim, path };
  }
  return undefined;
}

/** Whether another claim has already accounted for these words, as `app_config.py` does for `app_config`. */
export function isCovered(stated: Stated, others: Stated[]): boolean {
  const rank = (one: Stated): number => Object.keys(KINDS).indexOf(kindOf(one) ?? "");
  const isWord = ["name", "dependency", "glob"].includes(kindOf(stated) ?? "");
  // A setting's value says nothing once its name is gone, so the name is claimed too.
  return (
    isWord &&
    others.some((other) => kindOf(other) !== "setting" && isWithin(stated, other) && rank(other) < rank(stated))
  );
}

/** Those of the claims that hold. */
export function holding(stated: Stated[], code: Codebase): Held[] {
  const names = stated.filter((one) => kindOf(one) === "name");
  const others = stated.flatMap((one) => (!names.includes(one) && firstHolding(one, code)) || []);
  const taken = others.map((held) => held.stated);
  // Names come last and together, since each search for them reads the whole project.
  const left = names.filter((one) => !isCovered(one, taken));
  prepareTests(
    left.flatMap(({ readings }) => readings),
    code,
  );
  return [
    ...others.filter((held) => !isCovered(held.stated, taken)),
    ...left.flatMap((one) => firstHolding(one, code) ?? []),
  ];
}
