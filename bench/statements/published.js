// The same statements as files under .kedge/, to see that they are judged as they are in a store.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatTable, share } from "../support/report.js";
import { checkOut, distinct } from "./data.js";
import { COLUMNS, listWrongVerdicts } from "./facts.js";

/** Commits the files on the first commit, merges the second, and gives each way's verdicts. */
function judge(workspace, repository) {
  const { commit_a, commit_b, facts } = repository;
  const cwd = checkOut(workspace, repository, commit_a, "published");
  const git = (...args) => workspace.git(cwd, ...args).trim();
  const kedge = (...args) => JSON.parse(workspace.kedge([...args, "--json"], { cwd }));
  const texts = distinct(facts, "text");
  const fileOf = (text) => `.kedge/${texts.indexOf(text)}.md`;
  const commitOn = (...parents) => {
    mkdirSync(join(cwd, ".kedge"), { recursive: true });
    for (const text of texts) writeFileSync(join(cwd, fileOf(text)), `---\nkind: fact\n---\n${text}\n`);
    git("add", "--force", ".kedge");
    const options = parents.flatMap((parent) => ["-p", parent]);
    git("reset", "-q", "--soft", git("commit-tree", git("write-tree", "--missing-ok"), ...options, "-m", "Publish"));
    return git("rev-parse", "HEAD");
  };
  const published = commitOn(commit_a);
  checkOut(workspace, repository, commit_b, "published");
  commitOn(published, commit_b);

  const ways = { check: kedge("check", "--repository").verdicts };
  ways["check --diff"] = kedge("check", "--repository", "--diff", published).verdicts;
  kedge("init", "--host", "none");
  kedge("config", "integration_branch", git("branch", "--show-current"));
  kedge("refresh");
  ways.served = kedge("list").memories.map((memory) => ({ ...memory, file: memory.published.file }));
  if (ways.served.length !== texts.length) throw new Error(`${ways.served.length} of ${texts.length} are served.`);
  return Object.entries(ways).flatMap(([way, verdicts]) =>
    facts.map((fact) => {
      const verdict = verdicts.find(({ file }) => file === fileOf(fact.text)) ?? { freshness: "fresh" };
      return { ...fact, way, verdict };
    }),
  );
}

export function runPublished(workspace, repositories, { list }) {
  const facts = repositories.flatMap((repository) => judge(workspace, repository));
  for (const way of list ? distinct(facts, "way") : []) {
    console.log(`\n${way}`);
    listWrongVerdicts(facts.filter((fact) => fact.way === way));
  }
  const rowOf = (way) => {
    const some = facts.filter((fact) => fact.way === way);
    return [way, ...Object.values(COLUMNS).map(([among, counts]) => share(some.filter(among), counts))];
  };
  console.log(
    `\n${formatTable([["Published facts", ...Object.keys(COLUMNS)], ...distinct(facts, "way").map(rowOf)])}\n`,
  );
}
