import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/index.ts";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";

const FILES = {
  "src/parse.ts": `import { scan } from "./scan";
export const MAX_DEPTH = 32;
export const SEPARATORS = [",", ";"];
export function parse(text: string, options: Options = {}): Tree {
  const tokens = scan(text);
  if (tokens.length > MAX_DEPTH) throw new DepthError("too deep");
  return build(tokens);
}
function build(tokens) { return tokens; }
export class Reader {
  constructor(
    source,
  ) {}
  read(size) { return this.fill(size); }
  fill(size) { return size; }
}
`,
  "src/scan.ts": "export function scan(input) { return input.split(' '); }\nexport function round(n) { return n; }\n",
  "src/a/index.js": "function startServer(port) {}\n",
  "src/b/index.js": "function startServer(port, host) { listen(port); }\n",
  "app/billing.py": "class Invoice:\n    def total_due(self, tax, **extras):\n        return apply_tax(tax)\n",
  "config/app.yaml": "server:\n  port: 8080\n  workers: 4\n",
  "docs/über uns.md": "# About\nWe sell hats.\n",
  "支付.go": "package main\nfunc Charge(cents int) {}\n",
  Makefile: "all:\n\techo hi\n",
};

async function project(files = FILES) {
  const { repo, env, kedgeHome } = createSandbox({ files });
  const store = await openStore({ cwd: repo, env });
  onTestFinished(() => store.close());
  return { store, kedgeHome };
}

const describe = ({ path, symbol, evidence = [] }) =>
  [
    symbol ? `${path}#${symbol}` : path,
    ...evidence.map(({ kind, text }) => (kind === "value" ? kind : `${kind}:${text}`)),
  ].join(" ");

const CASES = {
  "`parse(text, options)` is the entry point.": ["src/parse.ts#parse params:text, options"],
  "parse takes text and options.": ["src/parse.ts#parse params:text, options"],
  "The parse function accepts two arguments.": ["src/parse.ts#parse arity:2"],
  "`parse` has an `options` parameter.": ["src/parse.ts#parse param:options"],
  "`parse` returns a `Tree`. It throws `DepthError` on deep input.": [
    "src/parse.ts#parse signature:Tree calls:DepthError",
  ],
  "`scan` is called by `parse`.": ["src/parse.ts#parse calls:scan"],
  "In parse.ts, parse calls build.": ["src/parse.ts#parse calls:build"],
  "MAX_DEPTH is 32.": ["src/parse.ts#MAX_DEPTH value"],
  "MAX_DEPTH is thirty-two.": ["src/parse.ts#MAX_DEPTH value"],
  "MAX_DEPTH guards against stack overflows.": ["src/parse.ts#MAX_DEPTH"],
  '`SEPARATORS = [",", ";"]`': ["src/parse.ts#SEPARATORS value"],
  "Reader.read delegates to fill.": ["src/parse.ts#Reader.read calls:fill"],
  "`Reader.constructor` takes one argument.": ["src/parse.ts#Reader.constructor arity:1"],
  "The `total_due` method of `Invoice` takes `tax` and `**extras`.": [
    "app/billing.py#Invoice.total_due params:tax, extras",
  ],
  "`startServer` calls `listen`.": ["src/b/index.js#startServer calls:listen"],
  "`startServer` blocks.": ["src/a/index.js#startServer", "src/b/index.js#startServer"],
  "The port is 8080 in config/app.yaml.": ["config/app.yaml line:port … 8080"],
  "Marketing owns docs/über uns.md.": ["docs/über uns.md"],
  "扣款在支付.go里，`Charge`只接受整数。": ["支付.go#Charge"],
  "Do not add targets to the Makefile.": ["Makefile"],
  "We always round half up with Math.round.": [],
  "We build on Fridays and read the logs after.": [],
  "See other/parse.ts and https://example.com/src/scan.ts for prior art.": [],
  "Every index.js is generated.": [],
};

test("a text is tied to the code that it names, with the evidence that it rests on", async () => {
  const { store } = await project();
  const found = {};
  for (const body of Object.keys(CASES)) {
    const { id } = await store.remember({ body });
    found[body] = (await store.show(id)).anchors.map(describe);
  }
  expect(found).toEqual(CASES);
});

test("an import finds the same anchors as saving one by one", async () => {
  const { store } = await project();
  const lines = Object.keys(CASES).map((body) => Buffer.from(`${JSON.stringify({ body })}\n`));
  await store.import(
    (async function* () {
      yield* lines;
    })(),
  );
  const memories = await store.list();
  expect(Object.fromEntries(memories.map(({ body, anchors }) => [body, anchors.map(describe)]))).toEqual(CASES);
});

test("neither private text nor a secret in the code becomes evidence", async () => {
  const token = githubToken();
  const { store, kedgeHome } = await project({
    "keys.js": `const API_TOKEN = "${token}";\nfunction login() { hiddenDoor(); }\n`,
  });
  const { anchors } = await store.remember({
    body: `API_TOKEN is "${token}". \`login()\` calls <private>hiddenDoor</private>.`,
  });
  expect(anchors.sort()).toEqual(["keys.js#API_TOKEN", "keys.js#login"]);
  expect([...filesHolding(kedgeHome, token), ...filesHolding(kedgeHome, "hiddenDoor")]).toEqual([]);
});

test("a class that many files use is anchored where it is declared", async () => {
  const uses = Array.from({ length: 50 }, (_, n) => [`app/use${n}.py`, "from web import WebApp\napp = WebApp()\n"]);
  const { store } = await project({ ...Object.fromEntries(uses), "web.py": "class WebApp:\n    pass\n" });
  const { anchors } = await store.remember({ body: "The server class is `WebApp`." });
  expect(anchors).toEqual(["web.py#WebApp"]);
});
