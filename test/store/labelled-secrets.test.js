import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";

const PASSWORD = ["Zq7xK9", "vT2mWp7Lr"].join("");

test("a body is redacted where its title or key names it as a secret", async () => {
  const box = createSandbox();
  const store = await openIn(box);
  await expect(store.remember({ title: "Staging password", body: PASSWORD })).rejects.toThrow(/secrets are removed/);
  const { id, redacted } = await store.remember({ key: "db-password", body: `${PASSWORD}\nRotate it monthly.` });
  expect(redacted).toEqual(["password"]);
  await store.edit(id, { body: `${PASSWORD}\nRotate it weekly.` });
  expect((await store.show(id)).body).toBe("[redacted:password]\nRotate it weekly.");
  expect(filesHolding(box.home, PASSWORD)).toEqual([]);
  expect((await store.remember({ title: "Password hashing", body: "argon2id" })).redacted).toEqual([]);
});
