// usage: npm run build && node scripts/freeze-format.js NAME
// Writes test/fixtures/formats/NAME: a home with one of everything that Kedge stores, its exports, and what they hold.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openStore } from "../dist/index.js";
import { CODE, contentsOf, SAMPLES, STORE_ID, writeKeys } from "../test/formats/sample.js";

const [name] = process.argv.slice(2);
if (!name || existsSync(join(SAMPLES, name))) {
  console.error("Give a new name, such as v2. A sample is never written again.");
  process.exit(2);
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kedge-format-")));
const [home, cwd, sample] = [join(scratch, "home"), join(scratch, "shop"), join(SAMPLES, name)];
for (const [path, text] of Object.entries(CODE)) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), text);
}
execFileSync("git", ["init", "-q"], { cwd });
writeKeys(home);
const location = { cwd, home, path: join(home, "stores", STORE_ID), env: {} };
const store = await openStore(location);
const remember = async (body, fields) => (await store.remember({ body, ...fields })).id;
const rewrite = async (id, from, to) => {
  const { file } = await store.show(id, { count: false });
  writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
};

await remember("roundTax in src/tax.js takes one parameter, `cents`.", {
  share: true,
  tags: ["money"],
  agent: "codex",
});
await remember("我们决定增大数据库连接池。 🌱", { kind: "decision", title: "Café", share: true, session: "s1" });
await store.edit(await remember("Herons wade."), { body: "Herons wade in the estuary.", kind: "decision" });
await remember("Staging is in the Ohio region.", {
  supersedes: await remember("Staging is in the Irish region.", { key: "staging" }),
});
await store.forget(await remember("Otters fly.", { share: true }), { reason: "Wrong." });
await store.purge(await remember("This sentence is about to be purged."), { reason: "Private." });
await store.consolidate({ compact: true });
await store.show(await remember("The price is forty.", { classification: "restricted" }));
await remember("The gardener owns billing.", { kind: "person", consent: true });
await store.apply([{ op: "put", path: "meta/notes.md", content: "A plain file.\n" }]);
for (const [id, classification] of [
  ["talk", "confidential"],
  ["private", "restricted"],
]) {
  await store.transcripts.start({ id, classification, retention_days: 36_500 });
  await store.transcripts.append({ id, role: "user", content: `Hello from ${id}.` });
  await store.transcripts.end({ id });
}
await remember("Deploys go out on Tuesdays.");
await remember("Note: deploys go out on Tuesdays.");
await store.dreams.run();
await store.dreams.apply();
await rewrite(await remember("Voles dig."), "\nVoles dig.", "\nVoles fly.");
await store.review().scan({ capture: true });
writeFileSync(join(home, "state", STORE_ID, "settings.json"), '{ "review": "all" }\n');
const agent = await openStore({ ...location, agent: "claude" });
await agent.remember({ body: "Always squash commits.", kind: "preference" });
await agent.close();

mkdirSync(sample, { recursive: true });
await store.exportArchive(join(sample, "archive.zip"));
for (const file of ["shared.jsonl", "shared.md"]) await store.export(join(sample, file));
writeFileSync(join(sample, "contents.json"), `${JSON.stringify(await contentsOf(store), null, 1)}\n`);
await store.close();
const isKept = (path) => !/[\\/](keys|index|lock\.sqlite|kedge\.log|\.lock)$/.test(path);
cpSync(home, join(sample, "home"), { recursive: true, filter: isKept });
rmSync(scratch, { recursive: true });
