import { expect, test, vi } from "vitest";
import { rewrite } from "../review/support.js";
import { createSandbox } from "../support/sandbox.js";
import { send, signIn, startUi } from "./support.js";

test.for(["SIGINT", "SIGKILL"])("one server and one watcher at a time, and %s releases both", async (signal) => {
  const box = createSandbox();
  const { url, stop } = await startUi(box, "--watch");
  const { hostname, port, origin } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  expect(box.json(["ui"])).toMatchObject({ exit_code: 3, code: "LOCKED" });
  const { post } = await signIn(url);
  expect(await post("doctor")).toMatchObject({ json: { running: true } });
  // A killed server cannot end its doctor, which would go on writing while the folder is removed.
  if (signal === "SIGKILL") await vi.waitUntil(async () => !(await post("doctor")).json.running, 60_000);

  expect(await stop(signal)).toBe(signal === "SIGINT" ? 0 : null);
  await expect(send(origin)).rejects.toMatchObject({ code: "ECONNREFUSED" });
  expect(await startUi(box, "--watch", "--port", port)).toMatchObject({ ok: true });
  expect(await post("overview")).toMatchObject({ status: 401 });
});

test.for([{ flags: [] }, { flags: ["--watch"] }])(
  "changes are captured unasked only under --watch: $flags",
  async ({ flags }) => {
    const box = createSandbox();
    const { id } = box.json(["remember", "Totals are rounded once."]);
    const { post } = await signIn((await startUi(box, ...flags)).url);
    rewrite(box.json(["show", id]).memory.file, "once", "twice");
    const watcher = flags.length > 0 ? { mode: "native" } : null;
    await vi.waitFor(async () => {
      expect((await post("overview")).json).toMatchObject({ changes: 1, watcher });
      expect((await post("changes")).json.changes).toHaveLength(flags.length);
    }, 60_000);
    expect((await post("memory", { id })).json.memory.status).toBe("quarantined");
  },
);

test("an agent's shell, and a port that is taken, are refused with a remedy", async () => {
  const [box, other] = [createSandbox(), createSandbox()];
  expect(box.json(["ui"], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({ code: "OWNER_ONLY" });
  const { port } = new URL((await startUi(other)).url);
  expect(box.json(["ui", "--port", port, "--watch"])).toMatchObject({
    exit_code: 2,
    remedy: expect.stringContaining("--port"),
  });
});
