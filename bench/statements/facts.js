import { formatTable, share } from "../support/report.js";
import { checkOut, distinct } from "./data.js";

const isFalse = ({ label }) => label === "false";
const isTrue = ({ label }) => label === "true";
const isGood = ({ label }) => label === "true" || label === "no-claim";
const isWithheld = ({ verdict }) => verdict.freshness === "stale";
const isCorrected = ({ verdict }) => verdict.freshness === "drifted" && Boolean(verdict.moved_to);
const isCaught = (fact) => isWithheld(fact) || isCorrected(fact);
const isWarnedOf = ({ verdict }) => ["drifted", "unknown"].includes(verdict.freshness);

/** Each column is the share of the first test's facts that pass the second. */
export const COLUMNS = {
  "false caught": [isFalse, isCaught],
  "false corrected": [isFalse, isCorrected],
  "good withheld": [isGood, isWithheld],
  "good warned": [isGood, isWarnedOf],
  "true withheld": [isTrue, isWithheld],
  "true warned": [isTrue, isWarnedOf],
  "stale right": [isWithheld, (fact) => !isGood(fact)],
};

/** Saves the statements at the first commit, and returns each with its verdict at the second. */
function judge(workspace, repository, withAnchors) {
  const cwd = checkOut(workspace, repository, repository.commit_a, "facts");
  const kedge = (...args) => JSON.parse(workspace.kedge([...args, "--json"], { cwd }));
  kedge("init", "--host", "none");
  // Two files may say the same, and Kedge would keep it once.
  const texts = distinct(repository.facts, "text");
  const keyOf = (text) => `statement-${texts.indexOf(text)}`;
  const memories = texts.map((body) => ({ key: keyOf(body), kind: "fact", body }));
  const { imported } = kedge("import", workspace.jsonLines("facts.jsonl", memories));
  if (imported !== texts.length) throw new Error(`Only ${imported} of ${texts.length} facts were imported.`);

  checkOut(workspace, repository, repository.commit_b, "facts");
  const verdicts = new Map(kedge("check").verdicts.map((verdict) => [verdict.key, verdict]));
  const anchors = new Map((withAnchors ? kedge("list").memories : []).map((memory) => [memory.key, memory.anchors]));
  return repository.facts.map((fact) => ({
    ...fact,
    anchors: anchors.get(keyOf(fact.text)),
    verdict: verdicts.get(keyOf(fact.text)) ?? { freshness: "unanchored" },
  }));
}

export function listWrongVerdicts(facts) {
  const groups = {
    MISS: (fact) => isFalse(fact) && !isCaught(fact),
    WITHHELD: (fact) => isGood(fact) && isWithheld(fact),
    WARNED: (fact) => isGood(fact) && isWarnedOf(fact),
  };
  for (const [mark, isWrong] of Object.entries(groups)) {
    for (const { repo, file, line, type, label, note, text, why, verdict, anchors = [] } of facts.filter(isWrong)) {
      console.log(`${mark} ${repo} ${file}:${line} (${type}): ${text}`);
      console.log(`  label:   ${label}${note ? `, ${note}` : ""}: ${why}`);
      console.log(`  verdict: ${verdict.freshness}${verdict.reason ? `: ${verdict.reason}` : ""}`);
      for (const { hash, sketch, commit, ...anchor } of anchors) console.log(`  anchor:  ${JSON.stringify(anchor)}`);
    }
  }
}

export function runFacts(workspace, repositories, { list }) {
  const facts = repositories.flatMap((repository) => judge(workspace, repository, list));
  if (list) listWrongVerdicts(facts);
  const groupsBy = (field) => distinct(facts, field).map((name) => [name, facts.filter((row) => row[field] === name)]);
  const rows = [...groupsBy("repo"), ["total", facts], ...groupsBy("type").map(([type, some]) => [`  ${type}`, some])];
  const cells = (some) => Object.values(COLUMNS).map(([among, counts]) => share(some.filter(among), counts));
  const header = ["Saved facts", ...Object.keys(COLUMNS)];
  console.log(`\n${formatTable([header, ...rows.map(([name, some]) => [name, ...cells(some)])])}`);
  console.log("Caught is withheld or corrected. Good is true or no-claim. Right is false, or false from the start.\n");
}
