import { cpSync } from "node:fs";
import { seededRandom } from "../support/corpus.js";
import { readDefinitions, readSources } from "./definitions.js";
import { listFacts, sampleFacts } from "./facts.js";
import { fetchRelease } from "./releases.js";
import { writeSentence } from "./sentences.js";
import { judge } from "./truth.js";

const SEED = 1;
/** Facts that turn false are rare, so each truth is sampled apart. Every rate is a share of one truth. */
const SAMPLE = { false: 150, true: 250 };

/** Sentences about a package's first release, each with its truth at the second. */
export function stateFacts(release, templates) {
  const [sources, later] = [release.from, release.to].map((version) =>
    readSources(fetchRelease(release, version), release.unread),
  );
  const [first, second] = [sources, later].map(readDefinitions);
  const judged = listFacts(first, release.source).map((fact) => ({ ...fact, ...judge(fact, first, second) }));
  const random = seededRandom(SEED);
  const whose = (truth) => judged.filter((fact) => fact.truth === truth);
  const facts = Object.entries(SAMPLE)
    .flatMap(([truth, limit]) => sampleFacts(whose(truth), limit, random))
    .map((fact, index) => ({
      ...fact,
      key: `fact-${index}`,
      body: writeSentence(fact, first, templates, random),
      fileLines: sources[fact.subject.file].trimEnd().split("\n").length,
    }));
  return { facts, candidates: judged.length, ambiguous: whose("ambiguous").length };
}

function commitRelease({ git }, cwd, release, version) {
  git(cwd, "rm", "-rq", "--ignore-unmatch", ".");
  cpSync(fetchRelease(release, version), cwd, { recursive: true });
  git(cwd, "add", "--all", "--force");
  git(cwd, "commit", "-qm", version);
}

/** The lines that the last commit changed in each file. One that is replaced counts once; a file that is gone loses all. */
function changedLines({ git }, cwd) {
  const rows = git(cwd, "diff", "--numstat", "--no-renames", "-z", "HEAD~", "HEAD").split("\0");
  return new Map(rows.map((row) => row.split("\t")).map(([added, removed, file]) => [file, Math.max(added, removed)]));
}

/** Remembers the facts at the first release, and returns them with Kedge's verdict and the 40% rule's at the second. */
export function replay(workspace, release, facts) {
  const cwd = workspace.project(release.name);
  const kedge = (...args) => JSON.parse(workspace.kedge([...args, "--json"], { cwd }));
  commitRelease(workspace, cwd, release, release.from);
  const memories = facts.map(({ key, body }) => ({ key, body }));
  const { imported } = kedge("import", workspace.jsonLines(`${release.name}.jsonl`, memories));
  if (imported !== facts.length) throw new Error(`Only ${imported} of ${facts.length} facts were imported.`);
  commitRelease(workspace, cwd, release, release.to);

  const verdicts = new Map(kedge("check").verdicts.map((verdict) => [verdict.key, verdict]));
  const changed = changedLines(workspace, cwd);
  return facts.map((fact) => ({
    ...fact,
    freshness: verdicts.get(fact.key)?.freshness ?? "unanchored",
    reason: verdicts.get(fact.key)?.reason,
    staleByRule: (changed.get(fact.subject.file) ?? 0) > 0.4 * fact.fileLines,
  }));
}
