import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./support/corpus.js";
import { ratio, takeTurns } from "./support/measure.js";

const MEMORIES = 10_000;
const ROUNDS = 41;
const LONG_TRANSCRIPT_BYTES = 100 * 2 ** 20;
const CART = Array.from(
  { length: 40 },
  (_, n) => `export function step${n}(cents) {\n  return cents + ${n};\n}\n`,
).join("");

/** One turn as Claude Code records it: a question, a test run, an edit and an answer. */
function turn({ session, cwd, asked, output = "12 tests passed" }) {
  const record = (type, content) => {
    const about = { sessionId: session, cwd, gitBranch: "main", timestamp: new Date().toISOString() };
    return `${JSON.stringify({ type, message: { role: type, content }, ...about })}\n`;
  };
  const tool = (name, input, content) =>
    record("assistant", [{ type: "tool_use", id: name, name, input }]) +
    record("user", [{ type: "tool_result", tool_use_id: name, content }]);
  return [
    record("user", asked),
    tool("Bash", { command: "npm test" }, output),
    tool("Edit", { file_path: join(cwd, "cart.js") }, "The file has been updated."),
    record("assistant", [{ type: "text", text: "The total was rounded twice. It is now rounded once, at the end." }]),
  ].join("");
}

/** A session whose transcript has been read up to `bytes`. Each call of the result adds a turn, and ends it. */
function runningSession(hook, { session, cwd, path, bytes }) {
  const stop = () => hook({ session_id: session, cwd, transcript_path: path, hook_event_name: "Stop" });
  const output = "ok - the cart adds up its lines\n".repeat(20_000);
  writeFileSync(path, "");
  for (let step = 1; statSync(path).size < bytes; step++) {
    appendFileSync(path, turn({ session, cwd, asked: `Run the cart tests, part ${step}`, output }));
    if (step % 10 === 0) stop();
  }
  stop();
  return (round) => {
    appendFileSync(path, turn({ session, cwd, asked: `Why is the total of ${session} order ${round} a cent off?` }));
    stop();
  };
}

export async function hooks(workspace) {
  const corpus = createCorpus(1);
  const memories = corpus.memories(MEMORIES);
  const cwd = workspace.project("hooks");
  const rules = corpus.memories(60).map(({ body }) => `- ${body}\n`);
  writeFileSync(join(cwd, "CLAUDE.md"), rules.slice(0, 30).join(""));
  writeFileSync(join(cwd, "AGENTS.md"), rules.slice(30).join(""));
  writeFileSync(join(cwd, "cart.js"), CART);
  workspace.git(cwd, "add", ".");
  workspace.git(cwd, "commit", "-qm", "Add standing instructions");
  const elsewhere = workspace.project("elsewhere", { init: false });
  workspace.kedge(["import", workspace.jsonLines("hooks.jsonl", memories)], { cwd });
  workspace.kedge(["refresh"], { cwd });

  const hook = (payload, env) => workspace.kedge(["hook", "claude"], { cwd, env, input: JSON.stringify(payload) });
  const prompt = (round) => ({
    session_id: `prompt-${round}`,
    cwd,
    hook_event_name: "UserPromptSubmit",
    prompt: `Why does the ${memories[round * 97].body.slice(0, 90)} fail when we run the test?`,
  });

  const bare = () => workspace.node(["-e", "0"], { input: "{}" });
  const ms = await takeTurns(
    {
      bare,
      off: (round) => hook(prompt(round), { KEDGE: "off" }),
      elsewhere: (round) => hook({ ...prompt(round), cwd: elsewhere }),
    },
    ROUNDS,
  );

  const sessionOf = (session, bytes) =>
    runningSession(hook, { session, cwd, path: join(workspace.root, `${session}.jsonl`), bytes });
  const [short, long] = [sessionOf("short", 0), sessionOf("long", LONG_TRANSCRIPT_BYTES)];
  const kept = () => JSON.parse(workspace.kedge(["status", "--json"], { cwd })).capture[0].kept;
  const keptBefore = kept();
  const stops = await takeTurns({ bare, short, long }, ROUNDS);
  if (kept() - keptBefore !== 2 * (ROUNDS + 1)) throw new Error("Not every stop hook captured an episode");

  return [
    ratio("Stop hook that captures an episode, 10,000 memories", stops.short, stops.bare, 4),
    ratio("Stop hook that captures an episode, 100 MB transcript", stops.long, stops.bare, 4),
    ratio("Hook with KEDGE=off", ms.off, ms.bare, 1.3),
    ratio("Hook in a repository without Kedge", ms.elsewhere, ms.bare, 1.3),
  ];
}
