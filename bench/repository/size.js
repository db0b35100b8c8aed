// How the cost of saving and indexing grows from a repository to one of ten times its size.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ratio, takeTurns, timed } from "../support/measure.js";
import { COMMON, createRepository, pathOf, turn } from "./data.js";

const ROUNDS = 11;
const STATEMENTS = 138;

const ANSWERS = {
  common: `The total was rounded twice. \`${COMMON.symbol}\` now runs once, at the end.`,
  missing: "The total was rounded twice. `bankersRounding` would have hidden that.",
  plain: "The total was rounded twice. It is now rounded once, at the end.",
};

/** Each call of the result edits a file, adds a turn with that answer, and ends it. */
function sessionIn(workspace, cwd, name) {
  const session = `${name}-${cwd.split("/").at(-1)}`;
  const path = join(workspace.root, `${session}.jsonl`);
  writeFileSync(path, "");
  return (round) => {
    const asked = `Why is the total of ${name} order ${round} a cent off?`;
    appendFileSync(join(cwd, pathOf(round)), "// Rounded once.\n");
    appendFileSync(path, turn({ session, cwd, asked, edited: pathOf(round), answer: ANSWERS[name] }));
    const payload = { session_id: session, cwd, transcript_path: path, hook_event_name: "Stop" };
    workspace.kedge(["hook", "claude"], { cwd, input: JSON.stringify(payload) });
  };
}

function statementsOf(size) {
  const forms = [
    (n) => `\`priceOrder${n}\` takes \`items\` and \`discount\`.`,
    (n) => `\`SHOP_${n}_FEE\` is added to every order.`,
    (n) => `The prices of shop ${n} are in order${n}.js, and go through \`${COMMON.symbol}\`.`,
  ];
  return Array.from({ length: STATEMENTS }, (_, at) => ({ body: forms[at % forms.length]((at * 37) % (size - 2)) }));
}

export async function repositorySize(workspace, sizes) {
  const json = (cwd, ...args) => JSON.parse(workspace.kedge([...args, "--json"], { cwd }));
  const cases = { bare: () => workspace.node(["-e", "0"], { input: "{}" }) };
  const once = {};
  const folders = sizes.map((size) => createRepository(workspace, `files-${size}`, size));
  for (const [at, cwd] of folders.entries()) {
    once[`index${at}`] = await timed(() => workspace.kedge(["refresh"], { cwd }));
    const statements = workspace.jsonLines("statements.jsonl", statementsOf(sizes[at]));
    once[`import${at}`] = await timed(() => workspace.kedge(["import", statements], { cwd }));
    cases[`remember${at}`] = (round) => {
      const { anchors } = json(cwd, "remember", `\`${COMMON.symbol}\` must not be given yen, says ticket ${round}.`);
      if (!anchors.includes(`${COMMON.path}#${COMMON.symbol}`)) throw new Error(`It was anchored to ${anchors}.`);
    };
    for (const name of Object.keys(ANSWERS)) cases[name + at] = sessionIn(workspace, cwd, name);
  }
  const ms = { ...once, ...(await takeTurns(cases, ROUNDS)) };
  for (const cwd of folders) {
    const { memories } = json(cwd, "list", "--kind", "episode", "--file", COMMON.path);
    if (memories.length !== ROUNDS + 1) throw new Error(`Only ${memories.length} episodes got their symbol.`);
  }

  const [small, large] = sizes.map((size) => size.toLocaleString("en"));
  const growth = (name, key, limit) =>
    ratio(`${name}, ${large} files against ${small}`, ms[`${key}1`], ms[`${key}0`], limit);
  return [
    growth("First word index and code map", "index", (1.2 * sizes[1]) / sizes[0]),
    growth("remember with a common symbol", "remember", 1.5),
    growth("Stop hook that names a common symbol", "common", 1.5),
    growth("Stop hook that names a symbol which no file has", "missing"),
    growth(`Import of ${STATEMENTS} statements`, "import"),
    ratio(`Stop hook that names no code, ${large} files, against node -e 0`, ms.plain1, ms.bare, 4),
    ratio(`Stop hook that names a common symbol, ${large} files, against node -e 0`, ms.common1, ms.bare, 4),
  ];
}
