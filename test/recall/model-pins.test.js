import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installModel } from "../../src/index.ts";
import { checksumsIn, DEFAULT_MODELS } from "../../src/recall/semantic/pins.ts";
import { storeWith } from "../store/support.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";

const FILES = {
  "embedder/model.onnx": "weights",
  "embedder/tokenizer.json": "{}",
  "embedder/tokenizer_config.json": "{}",
};

test.each([
  { mirror: "has the commit", status: 200, revisions: [DEFAULT_MODELS.embedder.revision] },
  { mirror: "has only the main branch", status: 404, revisions: [DEFAULT_MODELS.embedder.revision, "main"] },
])("other bytes from a mirror that $mirror install nothing", async ({ status, revisions }) => {
  const asked = [];
  const mirror = createServer(({ url }, response) =>
    response.writeHead(asked.push(url) === 1 ? status : 200).end("other bytes"),
  );
  await once(mirror.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => mirror.close());
  const home = scratchDir();
  const env = { HF_ENDPOINT: `http://127.0.0.1:${mirror.address().port}` };
  await expect(installModel({ cwd: home, home, env })).rejects.toMatchObject({
    code: "MODEL_BROKEN",
    message: expect.stringContaining("pinned checksum"),
  });
  expect(asked.map((url) => url.split("/")[4])).toEqual(revisions);
  expect(readdirSync(home)).toEqual(["models.lock"]);
});

test.each([
  { model: "installed from a folder", receipt: (sums) => ({ name: "/mine", sha256: { embedder: sums } }) },
  { model: "that 0.1.0 downloaded", receipt: () => ({ name: DEFAULT_MODELS.embedder.repository }) },
  { model: "that 0.1.0 copied", receipt: () => ({ name: "/mine" }) },
])("a model $model is neither run nor copied once its weights have changed", async ({ receipt }) => {
  const { storePaths, store } = await storeWith("Prices are cents.");
  const models = join(storePaths.home, "models");
  writeFiles(models, FILES);
  const sums = checksumsIn(join(models, "embedder"));
  const installed = { tag: sums["model.onnx"].slice(0, 12), reranker: false, ...receipt(sums) };
  writeFiles(models, { "installed.json": JSON.stringify(installed), "embedder/model.onnx": "other weights" });
  const message = expect.stringContaining("embedder/model.onnx does not have its checksum");
  expect((await store.status()).model).toMatchObject({ state: "broken", message });
  await expect(installModel({ cwd: storePaths.dir, home: scratchDir(), env: {}, from: models })).rejects.toMatchObject({
    message,
  });
});
