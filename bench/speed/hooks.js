import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { megabytes, ratio, takeTurns } from "../support/measure.js";

const ROUNDS = 41;
/** The user's own, which every briefing reads in full. */
const RULES = 20;
const PASTED_BYTES = 20 * 1024;

export function addCode(workspace, cwd, write) {
  const rules = (count) => Array.from({ length: count }, () => `- ${write(20)}\n`).join("");
  writeFileSync(join(cwd, "CLAUDE.md"), rules(30));
  writeFileSync(join(cwd, "AGENTS.md"), rules(30));
  writeFileSync(join(cwd, "cart.js"), "export function cartTotal(items) {\n  return sum(items);\n}\n");
  workspace.git(cwd, "add", ".");
  workspace.git(cwd, "commit", "-qm", "Add the cart and standing instructions");
}

/** Each call is a new session, so nothing is left out for having been shown. */
export async function readHooks({ workspace, cwd, size, filler, write }) {
  for (let n = 0; n < 3; n++)
    workspace.kedge(["remember", `\`cartTotal\` in cart.js: ${write(12)}`, "--anchor", "cart.js#cartTotal"], { cwd });
  for (let n = 0; n < RULES; n++) workspace.kedge(["remember", `Always ${write(12)}`, "--kind", "preference"], { cwd });
  workspace.kedge(["refresh"], { cwd });
  const pastes = Array.from({ length: ROUNDS + 1 }, () => write(PASTED_BYTES / 2).slice(0, PASTED_BYTES));
  const payloads = {
    "Start hook": () => ({ hook_event_name: "SessionStart", source: "startup" }),
    "Prompt hook": (round) => ({
      hook_event_name: "UserPromptSubmit",
      prompt: `Why is it that ${filler[round * 7].body.slice(0, 140)}?`,
    }),
    "Prompt hook, 20 KB pasted": (round) => ({ hook_event_name: "UserPromptSubmit", prompt: pastes[round] }),
    "File hook": () => ({
      hook_event_name: "PostToolUse",
      tool_name: "Read",
      tool_input: { file_path: join(cwd, "cart.js") },
      tool_response: {},
    }),
  };
  let sessions = 0;
  const optionsOf = (name, round) => ({
    cwd,
    input: JSON.stringify({ session_id: `session-${sessions++}`, cwd, ...payloads[name](round) }),
  });
  const names = Object.keys(payloads);
  const injected = Object.fromEntries(names.map((name) => [name, 0]));
  const hookFor = (name) => (round) => {
    if (workspace.kedge(["hook", "claude"], optionsOf(name, round)).includes("mem-")) injected[name]++;
  };
  const bare = () => workspace.node(["-e", "0"], { input: "{}" });
  const ms = await takeTurns({ bare, ...Object.fromEntries(names.map((name) => [name, hookFor(name)])) }, ROUNDS);
  const quiet = names.find((name) => !name.includes("pasted") && injected[name] < 0.9 * ROUNDS);
  if (quiet) throw new Error(`${quiet} injected in only ${injected[quiet]} of ${ROUNDS} rounds.`);

  const limit = size <= 100_000 ? 2 : undefined;
  const peak = Math.max(...names.map((name) => workspace.kedgeMemory(["hook", "claude"], optionsOf(name, 0))));
  return [
    ...names.map((name) => ratio(`${name}, against node -e 0`, ms[name], ms.bare, limit)),
    megabytes("Largest hook", peak, 90),
  ];
}
