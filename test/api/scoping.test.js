import { expect, test } from "vitest";
import { connect, idsIn } from "../mcp/support.js";
import { createSandbox } from "../support/sandbox.js";
import { openIn } from "./support.js";

const WRITERS = [undefined, "claude", "codex"];
const OWN = ["claude episode", "claude fact", "owner episode", "owner fact"];
const CODEX = ["codex episode", "codex fact"];

test.each([
  { isolated: false, asks: {}, sees: [...OWN, "codex fact"], hidden: 1 },
  { isolated: false, asks: { across_agents: true }, sees: [...OWN, ...CODEX] },
  { isolated: false, asks: { agent: "codex" }, sees: CODEX },
  { isolated: true, asks: {}, sees: OWN },
  { isolated: true, asks: { across_agents: true }, sees: OWN },
  { isolated: true, asks: { agent: "codex" }, sees: [] },
])(
  "Claude sees the same through its shell and MCP: isolated $isolated, $asks",
  async ({ isolated, asks, sees, hidden = 0 }) => {
    const box = createSandbox();
    const names = new Map();
    for (const agent of WRITERS) {
      const store = await openIn(box, { agent });
      for (const kind of ["fact", "episode"]) {
        const name = `${agent ?? "owner"} ${kind}`;
        names.set((await store.remember({ body: `Deploy note: ${name}`, kind })).id, name);
      }
    }
    // Started first, because a running server must heed a change of setting.
    const { call } = await connect(box);
    await call("recall", { query: "deploy" });
    if (isolated) box.run(["config", "isolate_agents", "true"]);

    const flags = [...(asks.agent ? ["--agent", asks.agent] : []), ...(asks.across_agents ? ["--across-agents"] : [])];
    const shell = (...args) => box.run([...args, ...flags], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } }).stdout;
    const { text } = await call("recall", { query: "deploy", limit: 20, ...asks });
    for (const output of [shell("recall", "deploy"), shell("list"), text]) {
      expect(
        idsIn(output)
          .map((id) => names.get(id))
          .sort(),
      ).toEqual(sees.toSorted());
    }
    expect(JSON.parse(shell("recall", "deploy", "--json")).hidden).toBe(hidden);
    for (const output of [shell("recall", "deploy"), text])
      expect(/1 matching episode of other agents.*across.agents/.test(output)).toBe(hidden > 0);
    const codexFact = [...names.keys()].find((id) => names.get(id) === "codex fact");
    expect((await call("show", { id: codexFact })).isError).toBe(isolated);
    expect(box.json(["recall", "deploy", "--agent", "codex"]).hits.map((hit) => hit.agent)).toEqual(["codex", "codex"]);
  },
);
