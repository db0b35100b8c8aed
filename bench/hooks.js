import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./support/corpus.js";
import { ratio, takeTurns } from "./support/measure.js";

const MEMORIES = 10_000;

export async function hooks(workspace) {
  const corpus = createCorpus(1);
  const memories = corpus.memories(MEMORIES);
  const cwd = workspace.project("hooks");
  const rules = corpus.memories(60).map(({ body }) => `- ${body}\n`);
  writeFileSync(join(cwd, "CLAUDE.md"), rules.slice(0, 30).join(""));
  writeFileSync(join(cwd, "AGENTS.md"), rules.slice(30).join(""));
  workspace.git(cwd, "add", ".");
  workspace.git(cwd, "commit", "-qm", "Add standing instructions");
  const elsewhere = workspace.project("elsewhere", { init: false });
  workspace.kedge(["import", workspace.jsonLines("hooks.jsonl", memories)], { cwd });
  workspace.kedge(["refresh"], { cwd });

  const hook = (payload, env) => workspace.kedge(["hook", "claude"], { cwd, env, input: JSON.stringify(payload) });
  const injecting = (payload) => {
    if (!hook(payload).includes("mem-")) throw new Error(`${payload.hook_event_name} injected nothing`);
  };
  const start = (round) => ({ session_id: `start-${round}`, cwd, hook_event_name: "SessionStart", source: "startup" });
  const prompt = (round) => ({
    session_id: `prompt-${round}`,
    cwd,
    hook_event_name: "UserPromptSubmit",
    prompt: `Why does the ${memories[round * 97].body.slice(0, 90)} fail when we run the test?`,
  });

  const ms = await takeTurns(
    {
      bare: () => workspace.node(["-e", "0"], { input: "{}" }),
      start: (round) => injecting(start(round)),
      prompt: (round) => injecting(prompt(round)),
      off: (round) => hook(prompt(round), { KEDGE: "off" }),
      elsewhere: (round) => hook({ ...prompt(round), cwd: elsewhere }),
    },
    41,
  );
  return [
    ratio("Session-start hook, 10,000 memories, against node -e 0", ms.start, ms.bare, 2.5),
    ratio("Prompt hook that injects, 10,000 memories", ms.prompt, ms.bare, 2.5),
    ratio("Hook with KEDGE=off", ms.off, ms.bare, 1.3),
    ratio("Hook in a repository without Kedge", ms.elsewhere, ms.bare, 1.3),
  ];
}
