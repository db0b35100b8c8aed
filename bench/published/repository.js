// Gives a real repository a history in which a team published memories as it went.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { splitSentences } from "../../dist/model/sentences.js";

/** Sentences that the repository's own documents say of its code, as a stand-in for what a team would publish. */
function sentencesAt({ git }, cwd, commit, count) {
  const lines = git(cwd, "grep", "-h", "-I", "`", commit, "--", "*.md", "*.mdx").split("\n");
  const prose = lines.filter((line) => /^\s*(?:[-*] )?[A-Za-z`*]/.test(line) && !line.includes("```"));
  const all = prose.flatMap((line) => splitSentences(line.replace(/^\s*[-*] /, "")));
  const fit = [...new Set(all)].filter((text) => text.length > 40 && text.length < 400);
  if (fit.length < count)
    throw new Error(`Its documents have only ${fit.length} such sentences, and ${count} are needed.`);
  return Array.from({ length: count }, (_, at) => fit[Math.floor((at * fit.length) / count)]);
}

/** A bare copy whose last `commits` commits each also publish a share of the memories. `plain` is the branch without them. */
export function publishAlong(workspace, clone, { memories, commits }) {
  const { git, root, env } = workspace;
  const remote = join(root, "remote.git");
  git(root, "clone", "-q", "--bare", "--shared", "--no-tags", "--single-branch", clone, remote);
  const history = git(remote, "log", "--first-parent", "--reverse", `-${commits}`, "--format=%H %T %ct %P")
    .trim()
    .split("\n");
  const [first, , , parent] = history[0].split(" ");
  const texts = sentencesAt(workspace, remote, first, memories);
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = texts.map((text, at) => `blob\nmark :${at + 1}\n${data(`---\nkind: fact\n---\n\n${text}\n`)}`);
  for (const [at, line] of history.entries()) {
    const [, tree, seconds] = line.split(" ");
    const files = texts
      .slice(0, Math.ceil(((at + 1) * memories) / history.length))
      .map((_, n) => `M 100644 :${n + 1} .kedge/${n}.md\n`);
    const head = `commit refs/heads/published\ncommitter Dev <dev@example.com> ${seconds} +0000\n${data("Change")}`;
    stream.push(`${head}${at === 0 ? `from ${parent}\n` : ""}M 040000 ${tree} ""\n${files.join("")}\n`);
  }
  execFileSync("git", ["fast-import", "--quiet"], { cwd: remote, env, input: stream.join("") });
  git(remote, "branch", "-f", "plain", history.at(-1).split(" ")[0]);
  return { remote, texts, first };
}
