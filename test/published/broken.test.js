// A published file that a teammate's typo has made unreadable.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { messageOf } from "../capture/session.js";
import { createTeam } from "./support.js";

test("it is not taken for retired: everyone is told, and its publisher keeps the rule and its guard", () => {
  const team = createTeam();
  const ada = team.member("ada");
  const file = ada.publish(ada.save("Never force-push.", "--guard-command", "git push -f"));
  ada.land();
  const ben = team.member("ben");
  for (const member of [ada, ben]) member.start();
  const whole = readFileSync(join(ben.repo, file), "utf8");
  ben.land({ [file]: whole.replace("---\n", "---\ntags: [git\n") });
  ada.pull();
  for (const member of [ada, ben])
    expect(messageOf(member.start())).toBe(
      `Kedge can no longer read the team's ${file}, and leaves that out. To see why: kedge check`,
    );
  expect(ada.briefing()).toContain("Never force-push.");
  expect(ada.isStopped("git push -f")).toBe(true);

  ben.land({ "other.txt": "x\n", ".kedge/more.md": "Staging is eu-west-1.\n" });
  ada.pull();
  expect(ada.briefing()).toContain("Never force-push.");
  ben.land({ [file]: null });
  ada.pull();
  const after = ada.start();
  expect(messageOf(after)).toContain("retired");
  expect(after.context ?? "").not.toContain("Never force-push.");
});
