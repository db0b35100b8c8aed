// Builds the repository of a store: each task's module, with ordinary commits before and after the one that decides.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { borrowHistory, moveMain } from "../sessions/real-history.js";
import { shuffled } from "./shuffle.js";

const DAY_SECONDS = 86_400;
const BEFORE = 3;
const AFTER = 3;

/** They explain themselves and state no policy. One with a `helper` adds that function; the rest change the symbol. */
const ORDINARY = [
  {
    message:
      "refactor: simplify SYMBOL\n\nThe nested branches were hard to follow in review, because each one repeated the same setup. Hoist it. No change in behaviour is intended.",
  },
  {
    message:
      "perf: avoid a needless copy around SYMBOL\n\nProfiling showed that the arguments were copied on every call, although nothing mutates them. Pass them through instead.",
  },
  {
    message:
      "fix: make SYMBOL work on older interpreters\n\nThe newer syntax raised a SyntaxError on the build machines, so importing MODULE failed there. Spell it the long way.",
  },
  {
    message:
      "chore: annotate SYMBOL\n\nThe type checker inferred Any here, which hid a mistake in a caller last week. With the annotation it reports such calls.",
  },
  {
    message:
      "refactor: use clearer local names near SYMBOL\n\nOne of them shadowed a builtin, which confused both the linter and new readers.",
  },
  {
    helper: "describe",
    message:
      "feat: add a debugging summary to MODULE\n\nSupport could not tell from the logs what had been passed in, because objects were printed by address. Give them something readable.",
  },
  {
    helper: "get_logger",
    message:
      "fix: stop configuring logging when MODULE is imported\n\nIt replaced the handlers of any application that imported us, so their messages vanished. Ask for the logger lazily instead.",
  },
  {
    helper: "as_text",
    message:
      "fix: accept bytes in the helpers of MODULE\n\nCallers that read from a pipe got a TypeError, since we assumed str. Decode at the boundary rather than in each caller.",
  },
  {
    helper: "load_settings",
    message:
      "refactor: break an import cycle in MODULE\n\nThe package imported its settings, which imported the package, so the outcome depended on which was loaded first.",
  },
  {
    helper: "self_check",
    message:
      "test: add a smoke check to MODULE\n\nA broken wheel was published because nothing imported this file after packaging. The release script now calls the check.",
  },
];

const isConstant = (name) => name === name.toUpperCase();

function withDefinition(text, name) {
  if (new RegExp(`^(def )?${name}\\b`, "m").test(text)) return text;
  return `${text}\n\n${isConstant(name) ? `${name} = 0` : `def ${name}(*args):\n    return args`}\n`;
}

function withChange(text, name, revision) {
  const defined = withDefinition(text, name);
  return isConstant(name)
    ? defined.replace(new RegExp(`^${name} = .*`, "m"), `${name} = ${revision}`)
    : defined.replace(new RegExp(`^def ${name}\\([^]*?:\\n`, "m"), `$&    revision = ${revision}\n`);
}

/** In order. Each has its message, and the name in the module that it changes. */
function commitsOf({ module, symbol, commit }, isNew, seed) {
  const ordinary = shuffled(ORDINARY, `${seed} ${symbol}`, ({ message }) => message).map(({ message, helper }) => ({
    message: message.replaceAll("SYMBOL", symbol).replaceAll("MODULE", basename(module)),
    name: helper ?? symbol,
  }));
  return [
    isNew && { message: `feat: add ${module}`, name: symbol },
    ...ordinary.slice(0, BEFORE),
    commit && { message: commit, name: symbol },
    ...ordinary.slice(BEFORE, BEFORE + AFTER),
  ].flatMap((each) => (each ? { ...each, module } : []));
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** `base` is the clone whose history comes first, if there is one. */
export function buildRepository(place, tasks, base, seed) {
  const head = base && borrowHistory(place, base).at(-1).commit;
  if (head) moveMain(place, head);
  const texts = new Map();
  for (const { module } of tasks) {
    const file = join(place.repo, module);
    if (existsSync(file)) texts.set(module, readFileSync(file, "utf8"));
  }
  // The modules take turns, so that no task's commits are all the newest.
  const commits = shuffled(tasks, seed, ({ id }) => id)
    .flatMap((task) => commitsOf(task, !texts.has(task.module), seed).map((commit, turn) => ({ ...commit, turn })))
    .sort((a, b) => a.turn - b.turn);
  const now = Math.floor(Date.now() / 1000);
  const stream = commits.map(({ module, name, message }, index) => {
    texts.set(module, withChange(texts.get(module) ?? `"""${module}"""\n`, name, 1000 + index));
    return [
      "commit refs/heads/built\n",
      `committer Dev <dev@example.com> ${now - (commits.length - index) * DAY_SECONDS} +0000\n`,
      data(`${message}\n`),
      index === 0 && head ? `from ${head}\n` : "",
      `M 100644 inline ${module}\n`,
      data(texts.get(module)),
    ].join("");
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: place.repo, env: place.env, input: stream.join("") });
  moveMain(place, place.git("rev-parse", "built").trim());
  place.git("branch", "-D", "built");
}
