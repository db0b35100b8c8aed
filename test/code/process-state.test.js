import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { claudeSession } from "../capture/session.js";
import { createSandbox, KEDGE_BIN } from "../support/sandbox.js";

const DIST = dirname(KEDGE_BIN);
const FACT = "`roundTax(cents)` in src/tax.js rounds half up.";
const FILES = {
  "src/tax.js": "export function roundTax(cents) {\n  return Math.round(cents);\n}\n",
  // This makes Ruby's grammar abort.
  "src/broken.rb": `<<${"A".repeat(256)}\nx\n`,
  ".gitattributes": "sdk/** linguist-generated\n",
};

const node = (box, flags, script) =>
  execFileSync(process.execPath, [...flags, "--input-type=module", "-e", script], {
    cwd: box.repo,
    env: box.env,
    encoding: "utf8",
  });

const EMBEDDING_PROGRAM = `
  import { cachedDataVersionTag } from "node:v8";
  const state = () => ({
    flags: cachedDataVersionTag(),
    umask: process.umask(),
    cwd: process.cwd(),
    env: { ...process.env },
    exitCode: process.exitCode,
    listeners: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
    // Zod keeps two globals of its own, which all its copies share by design.
    globals: Object.getOwnPropertyNames(globalThis).filter((name) => !name.startsWith("__zod_")),
    traces: [Error.stackTraceLimit, String(Error.prepareStackTrace)],
    warnings: String(process.emitWarning),
  });
  const before = state();
  const { openStore } = await import(${JSON.stringify(pathToFileURL(join(DIST, "index.js")))});
  const store = await openStore();
  const { id } = await store.remember({ body: ${JSON.stringify(FACT)} });
  const { anchors } = await store.show(id);
  await store.refresh();
  await store.recall({ query: "tax" });
  await store.transcripts.start();
  await store.transcripts.append({ role: "user", content: "Round the tax." });
  await store.transcripts.end();
  await store.exportArchive("../all.zip");
  await store.doctor();
  await store.close();
  console.log(JSON.stringify({ before, after: state(), anchors }));
`;

test.each([[[]], [["--liftoff-only"]]])("the library leaves a program that was started with %j as it was", (flags) => {
  const { before, after, anchors } = JSON.parse(node(createSandbox({ files: FILES }), flags, EMBEDDING_PROGRAM));
  expect(anchors).toMatchObject([{ symbol: "roundTax" }]);
  expect(after).toEqual(before);
});

test.each([
  { bundle: "cli", parse: (box) => box.json(["remember", FACT]) },
  {
    bundle: "capture",
    parse: (box) => claudeSession(box).turn("Always round with `roundTax(cents)` from src/tax.js."),
  },
])("the next run accepts the bytecode that $bundle saves after parsing", ({ bundle, parse }) => {
  const box = createSandbox({ files: FILES, spawns: true });
  const folder = join(box.kedgeHome, "cache", bundle);
  // Setting up has left bytecode from a run that parsed nothing.
  rmSync(folder, { recursive: true, force: true });
  parse(box);
  expect(box.json(["list"]).memories.flatMap(({ anchors }) => anchors.map(({ symbol }) => symbol))).toContain(
    "roundTax",
  );
  const [saved] = readdirSync(folder);
  const isRejected = `
    import { readFileSync } from "node:fs";
    import { Script } from "node:vm";
    const cachedData = readFileSync(${JSON.stringify(join(folder, saved))}).subarray(0, -1);
    const source = readFileSync(${JSON.stringify(join(DIST, `${bundle}.cjs`))}, "latin1");
    console.log(new Script(source, { cachedData }).cachedDataRejected);
  `;
  expect(node(box, [], isRejected)).toBe("false\n");
});
