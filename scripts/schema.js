// Writes memory.schema.json and docs/hub.openapi.json from the schemas in src/model/.
// With --check it only compares, and fails if they differ.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** From the source and not from dist/, which may be older. */
async function loadModel() {
  const modules = ["schemas/memory", "schemas/format", "acl", "hub/openapi"].map(
    (name) => `export * from "./${name}.ts";`,
  );
  const contents = `export * as z from "zod"; ${modules.join(" ")}`;
  const stdin = { contents, resolveDir: inCheckout("src/model") };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", platform: "node", write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

function generate({ z, ...model }) {
  const { acl, entry, mode } = model.aclSchemas();
  const definitions = {
    Frontmatter: [model.frontMatterSchema, "The front matter of a memory's file."],
    Sidecar: [model.sidecarSchema, "NAME.md.meta.json. extra.body_hash is the SHA-256 of all of NAME.md."],
    AuditRecord: [model.rowSchema, "A row of the ledger: the payload of one frame. ts_ns is beyond 2^53."],
    Manifest: [model.manifestSchema, "manifest.json, in the store's root."],
    StoreAcl: [acl, "STORE.yaml. The nearest one above a file decides alone who may write it."],
    StoreAclEntry: [entry, "The first entry whose case-sensitive glob matches the actor decides."],
    StoreAclMode: [mode, "Only read-write allows a write."],
    ImportLine: [model.importLineSchema, "A line of the JSON Lines that `kedge import` reads."],
    Operation: [model.operationSchema, "A change to a file, for the library's `apply`."],
  };
  for (const [id, [schema, description]] of Object.entries(definitions))
    z.globalRegistry.add(schema, { id, description });
  const all = z.tuple(Object.values(definitions).map(([schema]) => schema));
  const generated = z.toJSONSchema(all, { target: "draft-7", io: "input" });
  return {
    $schema: generated.$schema,
    $comment: "Generated from src/model/ by `npm run schema`.",
    title: "Kedge memory",
    allOf: [{ $ref: "#/definitions/Frontmatter" }],
    definitions: generated.definitions,
  };
}

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const [schemaFile = inCheckout("memory.schema.json"), openApiFile = inCheckout("docs/hub.openapi.json")] = positionals;
const model = await loadModel();

for (const [file, document] of [
  [openApiFile, model.describeHub()],
  [schemaFile, generate(model)],
]) {
  const text = `${JSON.stringify(document, null, 2)}\n`;
  if (!values.check) writeFileSync(file, text);
  else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`${file} is ${existsSync(file) ? "not what src/model/ gives" : "missing"}. Run \`npm run schema\`.`);
    process.exitCode = 1;
  }
}
