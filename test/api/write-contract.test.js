import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/index.ts";
import { connect } from "../mcp/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { awsKey, githubToken } from "../support/secrets.js";
import { jsonLines, openIn } from "./support.js";

const COMMON = { title: "Walrus", kind: "decision", tags: ["pelican", "two words"], key: "narwhal" };
const DATED = { session: "ocelot", created_at: "2024-03-01T09:30:00Z" };

/** `open` gives a function that saves one request, and returns whether it was refused and all that was said. */
const DOORS = [
  {
    door: "CLI",
    fields: { ...COMMON, agent: "codex", share: true },
    origin: "owner",
    missing: "text",
    open: (box) => (request) => {
      const { body, tags = [], share, ...named } = request;
      const flags = [...Object.entries(named), ...tags.map((tag) => ["tag", tag])].flatMap(([name, value]) => [
        `--${name}`,
        value,
      ]);
      const args = [...(body === undefined ? [] : ["-"]), ...flags, ...(share ? ["--share"] : [])];
      const { status, stdout, stderr } = box.run(["remember", ...args], { input: body });
      return { refused: status === 2, said: stdout + stderr };
    },
  },
  {
    door: "library",
    fields: { ...COMMON, ...DATED, agent: "codex", share: true },
    origin: "owner",
    open: (_box, store) => (request) =>
      store.remember(request).then(
        (saved) => ({ refused: false, said: JSON.stringify(saved) }),
        (error) => ({ refused: error.exitCode === 2, said: error.message }),
      ),
  },
  {
    door: "MCP",
    fields: COMMON,
    origin: "agent",
    async open(box) {
      const { call } = await connect(box);
      return (request) => call("remember", request).then(({ isError, text }) => ({ refused: isError, said: text }));
    },
  },
  {
    door: "import",
    fields: { ...COMMON, ...DATED, agent: "codex" },
    origin: "imported",
    open: (_box, store) => async (request) => {
      const report = await store.import(Readable.from([jsonLines(request)]));
      return { refused: report.refused === 1, said: JSON.stringify(report) };
    },
  },
];

const body = "Totals are rounded once.";

describe.each(DOORS)("$door", ({ fields, origin, missing = "body", open }) => {
  async function start() {
    const box = createSandbox();
    const store = await openIn(box);
    return { box, store, save: await open(box, store) };
  }

  test("every accepted field is stored and searchable at once", async () => {
    const { store, save } = await start();
    expect(await save({ body, ...fields })).toMatchObject({ refused: false });
    const { share, ...stored } = fields;
    const memories = await store.list();
    expect(memories).toMatchObject([{ body, origin, ...stored, sync_class: share ? "shareable" : "private" }]);
    for (const query of ["rounding", fields.title, ...fields.tags, fields.key, fields.session ?? "totals"]) {
      const { hits } = await store.recall({ query, kind: fields.kind, agent: fields.agent });
      expect(hits, query).toMatchObject([{ id: memories[0].id }]);
    }
  });

  test("a missing, empty, unknown or oversized field is refused by name, and nothing is written", async () => {
    const { store, save } = await start();
    const cases = [
      [missing, { title: "No body" }],
      ["body", { body: " \n\u200b" }],
      ["title", { body, title: "" }],
      ["tags", { body, tags: [" "] }],
      ["key", { body, key: "" }],
      ["kind", { body, kind: "rumour" }],
      ["colour", { body, colour: "red" }],
      ["origin", { body, origin: "owner" }],
      ["body", { body: "é".repeat(LIMITS.bodyBytes / 2 + 1) }],
      ["title", { body, title: "t".repeat(LIMITS.titleChars + 1) }],
      ["key", { body, key: "k".repeat(LIMITS.keyChars + 1) }],
      ["tags", { body, tags: Array.from({ length: LIMITS.tags + 1 }, (_, index) => `t${index}`) }],
      ["body", { body: githubToken() }],
    ];
    for (const [field, request] of cases) {
      expect(await save(request), field).toEqual({ refused: true, said: expect.stringContaining(field) });
    }
    expect(await store.verify()).toMatchObject({ rows: 0 });
  });

  test("the same text makes no twin, the same key makes a revision, and a body at the limit is whole", async () => {
    const { store, save } = await start();
    const longest = "word ".repeat(LIMITS.bodyBytes).slice(0, LIMITS.bodyBytes);
    for (const request of [{ body }, { body }, { body: "First.", key: "k" }, { body: longest, key: "k" }]) {
      expect(await save(request)).toMatchObject({ refused: false });
    }
    expect((await store.list({ all: true })).map((memory) => memory.body)).toEqual([longest, body]);
    expect(await store.verify()).toMatchObject({ rows: 3 });
  });

  test("a secret in any field is reported by kind and reaches no file", async () => {
    const { box, store, save } = await start();
    const secrets = [githubToken(1), awsKey(2), awsKey(3), awsKey(4)];
    const [inBody, title, tag, key] = secrets;
    const { said } = await save({ body: `Deploy with ${inBody}`, title, tags: [tag], key });
    expect(said).toMatch(/github.*aws/s);
    expect(await store.list()).toHaveLength(1);
    expect(secrets.flatMap((secret) => filesHolding(box.root, secret))).toEqual([]);
  });
});
