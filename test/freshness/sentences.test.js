import { expect, test } from "vitest";
import { createProject } from "./support.js";

const CODE = `export const MAX_WAIT = 5000;

export function fetchOrder(id) {
  for (let tries = 0; tries < 3; tries++) send(id);
}
`;

test.each([
  ["`fetchOrder` 负责获取订单。最多重试 3 次。", true],
  ["`fetchOrder` は注文を取得します。リトライは 3 回までです。", true],
  ["`MAX_WAIT` 是等待时间。值为 5000。", true],
  ["`MAX_WAIT` bounds fetches. It is 5000.", true],
  ["`MAX_WAIT` bounds fetches, saves, etc. Pages hold 20 rows.", false],
])("a number in the second sentence of %j is a claim about the code: %s", async (body, isClaim) => {
  const project = await createProject({ "src/a.ts": CODE });
  const id = await project.save(body);
  project.write({ "src/a.ts": CODE.replace("5000", "7000").replace("< 3", "< 9") });
  expect((await project.verdict(id))?.freshness === "stale").toBe(isClaim);
});
