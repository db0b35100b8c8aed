import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, numbered } from "../../freshness/support.js";
import { cite, idsIn, start } from "../../hooks/support.js";
import { filesHolding } from "../../support/sandbox.js";
import { githubToken } from "../../support/secrets.js";

const FILES = {
  ".gitignore": "dist/\n__pycache__/\n",
  "package.json":
    '{\n  "scripts": {\n    "lint": "biome check",\n    "ship": "node ship.js"\n  },\n  "dependencies": { "axios": "1" }\n}\n',
  ".nvmrc": "20\n",
  "lint.json": '{ "strict": true, "line-length": 100 }\n',
  "docs/TESTS.md": numbered(12, (index) => `Step ${index} of testing the shop.`),
  "assets/logo.webp": "RIFF\0\0\0",
  "app/(shop)/[id]/page.tsx": "export default function Page() {}\n",
  "packages/bot/src/replies/hello.js": "export const hello = 1;\n",
  "prompts/greet_en.txt": "Hello\n",
  "src/env.rs": 'fn keep() -> bool { std::env::var("SHOP_KEEP_FILES").is_ok() }\n',
  "src/cli.py": 'parser.add_argument("--dry-run")\nlimit = settings["page_limit"]\nport = env("SHOP_PORT", 3000)\n',
  "src/Cart.kt": "class CartHolder {\n  fun emptyCart() {}\n}\ninterface Payable\n",
  "src/view.ts": 'import { useSignal } from "signals";\nuseSignal(1);\n',
  "src/push.ts": 'run("git", ["push", "--force-with-lease"]);\n',
  "src/queue.ts": "export function drainQueue(items) {\n  return items;\n}\n",
  "ci.yml": "env:\n  RUST_BACKTRACE: 1\n",
};

const remove = (path) => (project) => project.remove(path);
const replace = (path, from, to) => (project) => project.replace(path, from, to);
const move = (from, to) => (project) => {
  mkdirSync(join(project.repo, to, ".."), { recursive: true });
  project.git("mv", from, to);
};
const rewrite = (path) => (project) => project.write({ [path]: "Nothing of it is left.\n" });

test.each(
  [
    ["The logo is assets/logo.webp.", remove("assets/logo.webp"), "stale"],
    ["Products show in `app/(shop)/[id]/page.tsx`.", remove("app"), "stale"],
    ["The bot's answers are in `src/replies/`.", remove("packages/bot/src/replies/hello.js"), "stale"],
    ["See [the guide](docs/TESTS.md#steps), or docs\\TESTS.md.", remove("docs"), "stale"],
    ["Run `cd docs && make html`.", remove("docs"), "stale"],
    ["Greetings are in `prompts/greet_*.txt`.", remove("prompts"), "stale"],
    ["Each language has `prompts/greet_<code>.txt`.", remove("prompts"), "stale"],
    ["Set SHOP_KEEP_FILES to keep them.", replace("src/env.rs", "KEEP", "SAVE"), "stale"],
    ["Set SHOP_KEEP_FILES to keep them.", replace("src/env.rs", "fn keep", "// fn keep"), "stale"],
    ...[
      "Make sure `npm run ship` passes first.",
      "Don't forget to run `npm run ship`.",
      "No tag goes out until `npm run ship` passes.",
      "Never tag without running `npm run ship`.",
      "To avoid a failed build run `npm run ship`.",
      "To remove old builds run `npm run ship`.",
    ].map((text) => [text, replace("package.json", '"ship"', '"send"'), "stale"]),
    ["Lint has `strict: true`.", replace("lint.json", "true", "false"), "stale"],
    ["In lint.json, `line-length` is 100.", replace("lint.json", "100", "120"), "stale"],
    ["The linter's `line-length` is 100.", replace("lint.json", "100", "120"), "stale"],
    ["`SHOP_PORT` defaults to 3000.", replace("src/cli.py", "3000", "8080"), "stale"],
    ["We build on Node 20.", replace(".nvmrc", "20", "22"), "stale"],
    ["Calls that were not retried are logged by src/push.ts.", remove("src/push.ts"), "stale"],
    ["`page_limit` bounds a page.", replace("src/cli.py", "page_limit", "page_size"), "stale"],
    ["Try it with `shop sync --dry-run`.", replace("src/cli.py", "dry-run", "preview"), "stale"],
    ["Shared behaviour is in `Payable`.", replace("src/Cart.kt", "Payable", "Billed"), "stale"],
    ["`CartHolder` owns the cart.", replace("src/Cart.kt", "CartHolder", "Basket"), "stale"],
    ["Call `emptyCart()` on logout.", replace("src/Cart.kt", "fun emptyCart() {}", "val emptyCart = 1"), "stale"],
    ["Checks such as linting are run with `npm run lint`.", replace("package.json", '"lint"', '"vet"'), "stale"],
    ["Guides like the one on testing live in TESTS.md.", remove("docs"), "stale"],
    ["Helpers such as drainQueue live in src/queue.ts.", move("src/queue.ts", "src/jobs.ts"), "drifted"],
    ["Jobs wait in src/queue.ts. Never call `drainQueue`.", remove("src/queue.ts"), "stale"],

    ["Helpers such as drainQueue live in src/queue.ts.", replace("src/queue.ts", "drainQueue", "empty"), "fresh"],
    ["The testing guide is docs/TESTS.md.", rewrite("docs/TESTS.md"), "fresh"],
    ["The testing guide is TESTS.md.", move("docs/TESTS.md", "guides/TESTS.md"), "fresh"],
    ["Greetings are in `prompts/greet_*.txt`.", move("prompts/greet_en.txt", "prompts/greet_de.txt"), "fresh"],
    ["Set SHOP_KEEP_FILES to keep them.", move("src/env.rs", "src/settings.rs"), "fresh"],
    ["Try it with `shop sync --dry-run`.", replace("src/cli.py", '"--dry-run"', 'dest="dry_run"'), "fresh"],
    ["`drainQueue` is slow.", replace("src/queue.ts", "(items)", "(items, limit)"), "fresh"],
    ["We removed the retry from src/queue.ts.", remove("src/queue.ts"), "fresh"],
    ["The outage was caused by a race in src/queue.ts.", remove("src/queue.ts"), "fresh"],
    ["src/push.ts replaces src/queue.ts.", remove("src/queue.ts"), "fresh"],
    ["Never call `drainQueue`.", remove("src/queue.ts"), "fresh"],

    ...["We upgraded to Node 20 in March.", "Node 20 has a bug in cp.", "Node 20 changed timers."].map((text) => [
      text,
      replace(".nvmrc", "20", "22"),
      "unanchored",
    ]),
    ...[
      "Stop using `axios`.",
      "Prefer the built-in client over `axios`.",
      "Prefer `fetch` to `axios`.",
      "`axios` is banned here.",
      "Nunca uses `axios`.",
      "不要使用 `axios`。",
    ].map((text) => [text, replace("package.json", "axios", "ky"), "unanchored"]),
    ["New greetings go in `prompts/*.txt`.", remove("prompts"), "unanchored"],
    ["Prefer `useSignal` for state.", remove("src/view.ts"), "unanchored"],
    ["Push with `git push --force-with-lease`.", remove("src/push.ts"), "unanchored"],
    ["Set RUST_BACKTRACE to see more.", remove("ci.yml"), "unanchored"],
    ["The build writes dist/shop.js.", remove("src"), "unanchored"],
    ["I ran `npm run lint`, and `npm run ship` passed.", remove("package.json"), "unanchored"],
    ["Name settings in snake case, e.g. `page_limit`.", remove("src/cli.py"), "unanchored"],
    ["Pick names like those that are near `page_limit`.", remove("src/cli.py"), "unanchored"],
    ["A module like `cart` is tested in hello.js.", remove("packages"), "unanchored"],
    ["For example, the limits are in `page_limit`.", remove("src/cli.py"), "unanchored"],
    ["## Context\n\nsrc/queue.ts loses jobs.\n\n## Decision\n\nUse a broker.", remove("src/queue.ts"), "unanchored"],
    ["A sample:\n\n```js\nimport './src/queue.ts';\n```", remove("src/queue.ts"), "unanchored"],
  ].map(([text, change, verdict]) => ({ text, change, verdict })),
)("$text is $verdict after change %#", async ({ text, change, verdict }) => {
  const project = await createProject(FILES);
  const saved = await project.store.remember({ body: text });
  expect(saved.freshness).toBe(verdict === "unanchored" ? verdict : "fresh");
  change(project);
  expect((await project.verdict(saved.id)).freshness).toBe(verdict);
  project.commit();
  expect((await project.verdict(saved.id, { ref: "HEAD" })).freshness).toBe(verdict);
});

test("a text whose path has moved is served with the new one, and still with a note once it is confirmed", async () => {
  const project = await createProject(FILES);
  const { store, save, verdict } = project;
  const id = await save("The tesing guide is docs/TESTS.md.");
  move("docs/TESTS.md", "guides/testing.md")(project);
  project.replace("guides/testing.md", "Step 1 ", "Step one ");
  project.commit();
  const drifted = { freshness: "drifted", moved_to: "guides/testing.md" };
  expect(await verdict(id)).toMatchObject(drifted);
  expect((await store.recall({ query: "guide" })).hits).toMatchObject([drifted]);
  expect(await store.edit(id, { body: "The testing guide is docs/TESTS.md." })).toMatchObject(drifted);
  expect(await store.show(id)).toMatchObject(drifted);
  expect((await store.edit(id, { body: "The guide is guides/testing.md." }, { dryRun: true })).freshness).toBe("fresh");
  const confirmed = {
    freshness: "fresh",
    reason: "docs/TESTS.md is now guides/testing.md",
    anchors: ["guides/testing.md"],
  };
  expect(await store.confirm(id)).toMatchObject(confirmed);
  expect(await store.confirm(id)).toMatchObject(confirmed);
  expect(await store.edit(id, { body: "The guide is guides/testing.md." })).toMatchObject({
    freshness: "fresh",
    reason: null,
  });
});

test("a path and a script are taken from the folder in which the text was saved", async () => {
  const scripts = '{ "scripts": { "lint": "eslint" } }\n';
  const project = await createProject({
    ...FILES,
    "packages/bot/package.json": scripts,
    "packages/bot/src/queue.ts": "",
  });
  const store = await project.open({ cwd: join(project.repo, "packages/bot") });
  const { anchors } = await store.remember({ body: "Run `npm run lint` after editing src/queue.ts." });
  expect(anchors).toEqual(["packages/bot/src/queue.ts", "packages/bot/package.json#lint"]);
});

test("a folder that holds only what git ignores is gone, also for a hook, until it has files again", async () => {
  const project = await createProject(FILES);
  const id = await project.save("Greetings are in prompts/.");
  const ask = (session_id) =>
    project.hook({
      hook_event_name: "PostToolUse",
      tool_name: "Read",
      tool_input: { file_path: "prompts/a.txt" },
      session_id,
    });
  project.remove("prompts/greet_en.txt");
  project.write({ "prompts/__pycache__/greet.pyc": "" });
  expect((await project.verdict(id)).freshness).toBe("stale");
  expect(idsIn(ask("one").context)).toEqual([]);
  project.write({ "prompts/a.txt": "Hi\n" });
  expect((await project.verdict(id)).freshness).toBe("fresh");
  expect(idsIn(ask("two").context)).toEqual([id]);
});

test("a file that has become build output is not missed", async () => {
  const project = await createProject({ ...FILES, "gen/api.ts": "export {};\n" });
  const id = await project.save("The client is generated into gen/api.ts.");
  project.remove("gen");
  project.write({ ".gitignore": "gen/\n" });
  expect((await project.verdict(id)).freshness).toBe("fresh");
});

test.each([
  { path: "lint.yml", rules: ".gitignore", rule: "/*.yml" },
  { path: "tools/build", rules: "tools/.gitignore", rule: "build/" },
  { path: "editor/", file: "editor/tasks.json", rules: ".gitignore", rule: "editor/" },
  { path: "lint.yml", rules: ".git/info/exclude", rule: "lint.yml" },
])("$path is missed if it was tracked in spite of $rule in $rules", async ({ path, file = path, rules, rule }) => {
  const { git, write, commit, save, verdict } = await createProject({ ...FILES, [file]: "strict\n" });
  write({ [rules]: `${rule}\r\n`, ".nvmrc": "22\n" });
  commit();
  const id = await save(`The linter reads ${path}.`);
  git("rm", "-q", file);
  write({ [rules]: `*.log\n${rule}\n` });
  expect(await verdict(id)).toMatchObject({ freshness: "stale", reason: `${path.replace(/\/$/, "")} is gone` });
  commit();
  expect((await verdict(id, { ref: "HEAD" })).freshness).toBe("stale");
});

test("a file of an unmerged branch is said to be there", async () => {
  const { git, write, commit, save, verdict } = await createProject(FILES);
  git("switch", "-qc", "coupons");
  write({ "src/coupon.ts": "export {};\n" });
  const id = await save("Coupons are in src/coupon.ts.");
  commit();
  git("switch", "-q", "main");
  expect((await verdict(id)).reason).toBe("src/coupon.ts is only on the branch coupons");
  git("merge", "-q", "coupons");
  git("branch", "-q", "old");
  git("rm", "-q", "src/coupon.ts");
  commit();
  expect((await verdict(id)).reason).toBe("src/coupon.ts is gone");
});

test("a script of an unmerged branch is not stale in a commit", async () => {
  const { git, replace: edit, commit, save, verdict } = await createProject(FILES);
  git("switch", "-qc", "docs");
  edit("package.json", '"ship"', '"docs"');
  commit();
  const id = await save("Build the site with `npm run docs`.");
  expect((await verdict(id, { ref: "main" })).freshness).toBe("unknown");
});

test("a file in a submodule is anchored by a text that names it", async () => {
  const library = await createProject({ "lib/tax.js": "export const TAX_RATE = 7;\n" });
  const project = await createProject(FILES);
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "tax");
  project.commit();
  const ids = [await project.save("Tax is worked out in tax/lib/tax.js."), await project.save("`TAX_RATE` is 7.")];
  project.replace("tax/lib/tax.js", "7", "9");
  expect((await project.verdict(ids[1])).freshness).toBe("stale");
  renameSync(join(project.repo, "tax/lib/tax.js"), join(project.repo, "tax/lib/vat.js"));
  project.replace("tax/lib/vat.js", "9", "7");
  expect(await project.verdict(ids[0])).toMatchObject({ freshness: "drifted", moved_to: "tax/lib/vat.js" });
  rmSync(join(project.repo, "tax/lib/vat.js"));
  expect((await project.verdict(ids[0])).freshness).toBe("stale");
});

test("an edit keeps a failing claim for as long as the text makes it", async () => {
  const project = await createProject({ ...FILES, "packages/bot/package.json": "{}\n" });
  const id = await project.save("Relase with `npm run ship`.");
  project.replace("package.json", '"ship"', '"ship:web"');
  project.write({ "packages/bot/package.json": '{ "scripts": { "ship": "x" } }\n' });
  const edited = async (body) => (await project.store.edit(id, { body }, { dryRun: true })).freshness;
  expect(await edited("Release with `npm run ship`.")).toBe("stale");
  expect(await edited("Release with `npm run -s  ship`.")).toBe("stale");
  expect(await edited("On Fridays, run npm run ship.")).toBe("stale");
  expect(await edited("Release with `npm run ship:web`.")).toBe("fresh");
  expect(await edited("Release with `cd packages/bot && npm run ship`.")).toBe("fresh");
  expect(await edited("We removed `npm run ship`.")).toBe("unanchored");
});

test("a hook serves a claim whose lines are unchanged, and reading its manifest brings no memory", async () => {
  const project = await createProject(FILES);
  const id = await project.save("Release the storefront widgets with `npm run ship`.");
  const ask = (session_id) =>
    idsIn(
      project.hook({
        hook_event_name: "UserPromptSubmit",
        prompt: "How do I release the storefront widgets?",
        session_id,
      }).context,
    );
  const read = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: "package.json" } };
  expect(project.hook(read).context).toBe("");
  project.replace("package.json", "node ship.js", "node ship.js --all");
  expect(ask("one")).toEqual([id]);
  project.replace("package.json", '"ship"', '"send"');
  expect(ask("two")).toEqual([]);
});

test.each([
  [move("web", "apps/web"), "fresh"],
  [remove("web"), "stale"],
])("a script goes where its package goes (%#)", async (change, verdict) => {
  const project = await createProject({ ...FILES, "web/package.json": '{ "scripts": { "serve": "vite" } }\n' });
  const store = await project.open({ cwd: join(project.repo, "web") });
  const { id } = await store.remember({ body: "Start it with `npm run serve`." });
  change(project);
  expect((await project.verdict(id)).freshness).toBe(verdict);
});

test("a hook does not go by a verdict on the whole of another branch, or of a commit", async () => {
  const project = await createProject({ ...FILES, "package-lock.json": "{}\n" });
  const { git, store } = project;
  const [folder, manager] = [
    await project.save("Greetings are in prompts/."),
    await project.save("Install with `npm ci`."),
  ];
  cite(project, folder, manager);
  const served = (session_id) => idsIn(project.hook(start("startup", { session_id })).context).sort();
  git("switch", "-qc", "other");
  git("rm", "-qr", "prompts", "package-lock.json");
  project.write({ "prompts/__pycache__/a.pyc": "" });
  project.commit();
  expect((await store.check()).counts).toMatchObject({ stale: 1, fresh: 1 });
  project.write({ "pnpm-lock.yaml": "\n" });
  expect(served("one")).not.toContain(manager);
  project.commit();
  git("switch", "-q", "main");
  await store.check({ ref: "other" });
  expect(served("two")).toEqual([folder, manager].sort());
});

test("no secret reaches an anchor or a verdict through a key or a new name", async () => {
  const [password, token] = [["xK9mQ2", "vLp8Zr", "4Tn6Wb"].join(""), githubToken()];
  const project = await createProject({ ...FILES, "conf.yml": `db_pw: ${password}\n` });
  await project.store.remember({ key: "db/password", body: `\`${password}\`\nIt is in conf.yml.` });
  const id = await project.save("Jobs wait in src/queue.ts.");
  move("src/queue.ts", `src/${token}.ts`)(project);
  expect(JSON.stringify(await project.verdict(id))).not.toContain(token);
  expect(filesHolding(project.kedgeHome, password)).toEqual([]);
});

test.each([
  ["Jobs wait in src/queue.ts.", "Jobs wait in ./src/queue.ts."],
  ["Use Node 20.", "Use Node.js 20."],
  ["`line-length` is 100.", "Keep `line-length` at 100."],
])("%j stays stale when it is respelled as %j", async (text, body) => {
  const project = await createProject(FILES);
  const id = await project.save(text);
  project.remove("src/queue.ts");
  project.write({ ".nvmrc": "22\n", "lint.json": '{ "line-length": 120 }' });
  expect((await project.store.edit(id, { body })).freshness).toBe("stale");
});

test("a text that is corrected to a path which ends with its old one is anchored there", async () => {
  const project = await createProject(FILES);
  const id = await project.save("Jobs wait in src/queue.ts.");
  move("src/queue.ts", "apps/src/queue.ts")(project);
  const edited = await project.store.edit(id, { body: "Jobs wait in apps/src/queue.ts." });
  expect(edited).toMatchObject({ freshness: "fresh", anchors: ["apps/src/queue.ts"] });
});
