import { expect, onTestFinished, test, vi } from "vitest";
import { isPlainHttpOffLoopback } from "../../src/model/hub/plain-http.ts";
import { projectSettingsFile, writeSetting } from "../../src/store/home/settings.ts";
import { writeMembership } from "../../src/store/sharing/membership.ts";
import { storeWith } from "../store/support.js";
import { createSandbox } from "../support/sandbox.js";

const URL = "http://hub.invalid";
const REFUSAL = { code: "INVALID_INPUT", message: expect.stringContaining("plain HTTP") };

test.for([
  ["http://localhost:7421", false],
  ["http://127.1.2.3", false],
  ["http://[::1]:80/hub", false],
  ["https://hub.invalid", false],
  ["HTTP://hub.invalid", true],
  ["http://127.0.0.1.invalid", true],
  ["http://localhost.invalid", true],
  ["http://localhost@hub.invalid", true],
])("%s crosses a network unencrypted: %s", ([address, isPlain]) => {
  expect(isPlainHttpOffLoopback(address)).toBe(isPlain);
});

test("nothing connects to another machine over plain HTTP until the owner insists", async () => {
  const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("offline"));
  onTestFinished(() => fetch.mockRestore());
  // With a proxy set, requests do not use the global `fetch`.
  for (const name of Object.keys(process.env)) if (/^https?_proxy$/i.test(name)) vi.stubEnv(name, "");
  onTestFinished(() => vi.unstubAllEnvs());
  const { storePaths, store } = await storeWith("Kept here.");
  const address = { url: URL, project: "shop", token: "token" };
  writeMembership(storePaths, { url: URL, project: "shop" }, "token");
  writeSetting(projectSettingsFile(storePaths), "distiller", { provider: "openai", model: "m", base_url: URL });
  writeSetting(projectSettingsFile(storePaths), "forge_command", ["false"]);
  for (const call of [
    () => store.hub.join(address),
    () => store.hub.join(address, { dryRun: true }),
    () => store.hub.sync(),
    () => store.hub.unsent(),
    () => store.hub.status(),
    () => store.hub.inbox(),
    () => store.distil(),
    () => store.distil({ dryRun: true }),
  ])
    await expect(call(), String(call)).rejects.toMatchObject(REFUSAL);
  expect(fetch).not.toHaveBeenCalled();
  await expect(store.hub.join({ ...address, allow_http: true })).rejects.toMatchObject({ code: "HUB_UNREACHABLE" });
  expect(fetch).toHaveBeenCalledWith(expect.stringContaining(URL), expect.objectContaining({ redirect: "manual" }));
});

test("a runner refuses it too, and its command runs without memory", () => {
  const env = { KEDGE_HUB_URL: URL, KEDGE_HUB_TOKEN: "token", KEDGE_PROJECT: "shop" };
  const run = createSandbox({ init: false }).run(["run", "--", process.execPath, "--version"], { env });
  expect(run).toMatchObject({ status: 0, stderr: expect.stringContaining("--allow-http") });
});
