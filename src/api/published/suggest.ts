// What has earned publishing: the owner's rules, and what agents have shown to be of use.
import { readWorkTree } from "../../code/published/folder.ts";
import { pathsById } from "../../code/published/format.ts";
import { isKedgeHome } from "../../code/published/tip.ts";
import { isRefusal } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { plural } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { errorsFixedAgain, sessionsFixed } from "../../recall/fixes/sightings.ts";
import { remedyOf } from "../../recall/fixes/stored-remedy.ts";
import { docsFixing } from "../../recall/index/error-signature.ts";
import { usersRules } from "../../recall/rules/users-rules.ts";
import { earnedIds, UNUSED, usageOf } from "../../recall/usage/usage.ts";
import { EVERY_AGENT, EVERYTHING, type StoreEngine, textHash, verifiedMemory } from "../../store/index.ts";
import type { Environment } from "../locate.ts";
import type { Request } from "../request.ts";
import { publishable } from "./publish.ts";

const MOST_CONSIDERED = 50;

export interface Suggestion extends Pick<Memory, "id" | "kind" | "title"> {
  /** What it has earned it by. */
  reason: string;
}

type Earned = [id: string, reason: string][];

function earnedByUse(state: Database): Earned {
  const ids = earnedIds(state, MOST_CONSIDERED, "opened");
  const usage = usageOf(state, ids);
  return ids.map((id) => {
    const { cited, opened } = usage.get(id) ?? UNUSED;
    return [id, cited > 0 ? `cited ${plural(cited, "time")}` : `opened ${plural(opened, "time")}`];
  });
}

function provenFixes(engine: StoreEngine, state: Database): Earned {
  return errorsFixedAgain(state, MOST_CONSIDERED, undefined).flatMap((error) =>
    engine.catalog.memories({ ...EVERY_AGENT, docs: docsFixing(engine.catalog.db, error) }).flatMap((entry): Earned => {
      const memory = verifiedMemory(engine, entry);
      const sessions = memory ? sessionsFixed(state, error, remedyOf(memory) ?? "", undefined) : 0;
      return sessions > 1 ? [[entry.id, `worked in ${sessions} sessions`]] : [];
    }),
  );
}

/** `isSaid` tells what the instruction files already say. For use inside a read. */
export async function suggest(request: Request, { code, home }: Environment, isSaid?: (text: string) => unknown) {
  const { engine, usage } = request;
  const { rules } = usersRules({ engine, state: usage.use((state) => state), scope: { isolated: false } });
  const earned: Earned = [
    ...rules.map(({ id }): Earned[number] => [id, "a rule of yours"]),
    ...(usage.use((state) => [...provenFixes(engine, state), ...earnedByUse(state)]) ?? []),
  ];
  const files = code?.hasGit && !isKedgeHome(code.top, home) ? readWorkTree(code.top) : [];
  const seen = new Set(pathsById(files).keys());
  const suggestions: Suggestion[] = [];
  for (const [id, reason] of earned) {
    if (seen.has(id)) continue;
    seen.add(id);
    const memory = await publishable(request, id).catch((error) =>
      isRefusal(error) ? undefined : Promise.reject(error),
    );
    if (!memory || isSaid?.(memory.body)) continue;
    if (!engine.catalog.memory(EVERYTHING, { textHash: textHash(memory.body), isPublished: true }))
      suggestions.push({ id, kind: memory.kind, title: memory.title, reason });
  }
  return suggestions;
}
