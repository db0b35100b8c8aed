import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { walkLedger } from "../../src/ledger/walk.ts";
import { aclSchemas } from "../../src/model/acl.ts";
import { SYNC_CLASSES } from "../../src/model/vocabulary.ts";
import { storeWith } from "../store/support.js";
import { scratchDir } from "../support/sandbox.js";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const read = (path) => readFileSync(inCheckout(path), "utf8");
const check = (...file) =>
  spawnSync(process.execPath, [inCheckout("scripts/schema.js"), "--check", ...file], { encoding: "utf8" });

const validatorOf = (pointer = "") =>
  new Ajv({ allowUnionTypes: true })
    .addSchema(JSON.parse(read("memory.schema.json")), "kedge")
    .getSchema(`kedge${pointer}`);

describe("memory.schema.json", () => {
  test("is what the source gives", () => {
    expect(check()).toMatchObject({ status: 0, stderr: "" });
  });

  test("fails its check when missing or changed, and is left as it is", () => {
    const file = join(scratchDir(), "memory.schema.json");
    expect(check(file)).toMatchObject({ status: 1, stderr: expect.stringContaining("is missing") });
    const changed = read("memory.schema.json").replace('"deny"', '"none"');
    writeFileSync(file, changed);
    expect(check(file)).toMatchObject({ status: 1, stderr: expect.stringContaining("npm run schema") });
    expect(readFileSync(file, "utf8")).toBe(changed);
  });

  test("accepts the front matter that Kedge writes", async () => {
    const { store, ids } = await storeWith("Otters hold hands.");
    const { file } = await store.show(ids[0]);
    const frontMatter = parse(readFileSync(file, "utf8").split("---\n")[1]);
    const isValid = validatorOf();
    expect(isValid(frontMatter)).toBe(true);
    expect(isValid({ ...frontMatter, sync_class: "public" })).toBe(false);
  });

  test("accepts the rows and the manifest that Kedge writes", async () => {
    const { storePaths, store, ids } = await storeWith("Otters hold hands.");
    await store.edit(ids[0], { kind: "decision" });
    await store.purge(ids[0], { reason: "Asked to" });
    const rows = [];
    walkLedger(storePaths.root, { visit: ({ payload }) => rows.push(JSON.parse(payload)) });
    const isRow = validatorOf("#/definitions/AuditRecord");
    expect([...rows, { ...rows[0], chain: "" }].map((row) => isRow(row))).toEqual([true, true, true, true, false]);
    const manifest = JSON.parse(readFileSync(join(storePaths.root, "manifest.json")));
    const isManifest = validatorOf("#/definitions/Manifest");
    expect([isManifest(manifest), isManifest({ ...manifest, crypto_mode: "none" })]).toEqual([true, false]);
  });

  test("judges a STORE.yaml as Kedge does", () => {
    const example = parse(/```yaml\n(.*?)```/s.exec(read("docs/access.md"))[1]);
    const isValid = validatorOf("#/definitions/StoreAcl");
    const faults = [{ store_id: "Shop" }, { default_mode: "write" }, { acl: [{ actor: "*" }] }, { owner: "me" }];
    for (const acl of [example, ...faults.map((fault) => ({ ...example, ...fault }))]) {
      expect([isValid(acl), aclSchemas().acl.safeParse(acl).success]).toEqual([acl === example, acl === example]);
    }
  });
});

test("INTEROP.md is short, states each duty, and names only definitions that exist", () => {
  const text = read("INTEROP.md");
  expect(text.length).toBeLessThanOrEqual(6000);
  expect(text.match(/(?<=^## ).*/gm)).toEqual([
    "What you may read",
    "Never write `audit/`, `HEAD` or `.lock`",
    "Write through Kedge",
    "Honour `STORE.yaml`",
    "What `sync_class` means",
  ]);
  for (const value of SYNC_CLASSES) expect(text).toContain(`| \`${value}\` |`);
  const { definitions } = JSON.parse(read("memory.schema.json"));
  expect(Object.keys(definitions)).toEqual(expect.arrayContaining(text.match(/(?<=\(`)[A-Z][a-z]\w+/g)));
});

test("the package ships both files from the checkout, with no second copy to drift", () => {
  const { files, exports } = JSON.parse(read("package.json"));
  expect(files).toEqual(expect.arrayContaining(["memory.schema.json", "INTEROP.md"]));
  expect(exports["./memory.schema.json"]).toBe("./memory.schema.json");
});
