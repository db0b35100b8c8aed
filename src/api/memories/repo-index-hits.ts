import { LIMITS } from "../../model/limits.ts";
import { type Found, findLines, subjectTerms } from "../../recall/repo-index/find.ts";
import { RepoIndex } from "../../recall/repo-index/repo-index.ts";
import { readStamp } from "../../recall/repo-index/stamp.ts";
import { snippetOf } from "../../recall/snippet.ts";
import type { StoreEngine } from "../../store/index.ts";
import type { Hit } from "./memory-view.ts";

const SNIPPET_CHARS = 320;

function titleOf({ kind, source, heading }: Found): string {
  return kind === "map" ? `Code map of ${source}` : `${source}${heading && `, ${heading}`}`;
}

/** Entries of the code map and canon that match well, for the `room` that the memories have left. */
export function repoIndexHits(engine: StoreEngine, query: string, room: number): Hit[] {
  const { root } = engine.storePaths;
  const head = room > 0 && readStamp(root, engine.settings)?.head;
  if (!head) return [];
  const terms = subjectTerms(query);
  const found = RepoIndex.read(root, (index) => findLines(index, ["canon", "map"], terms)) ?? [];
  const needed = Math.min(3, Math.ceil(terms.length / 2));
  // One hit a directory, and one for a passage that several files hold.
  const isFirst = (line: Found, index: number): boolean =>
    found.findIndex(({ id, text }) => id === line.id || text === line.text) === index;
  return found
    .filter((line, index) => line.matched.length >= needed && isFirst(line, index))
    .slice(0, Math.min(room, LIMITS.repoIndexHits))
    .map((line) => {
      const weighed = line.matched.map((term) => ({ term, weight: 1, stems: [] }));
      const [, file = "", text = line.text] = (line.kind === "map" && /^- (.+?: )(.*)/.exec(line.text)) || [];
      return {
        id: line.id,
        key: null,
        kind: line.kind,
        title: titleOf(line),
        snippet: file + snippetOf(text, weighed, SNIPPET_CHARS),
        tags: [],
        reason: null,
        freshness: "unanchored",
        agent: "git",
        origin: "derived",
        created_at: head.committed_at,
        score: 0,
      };
    });
}
