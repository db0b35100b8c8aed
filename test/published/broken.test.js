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

test("why offers only the consent that a published rule lacks, and names the file that a typo has broken", () => {
  const team = createTeam();
  const ada = team.member("ada");
  const file = (field) => ({ ".kedge/yarn.md": `---\nguard:\n  ${field}: [yarn]\n---\nNever use yarn.\n` });
  ada.land(file("commands"));
  const why = (subject) => ada.json(["why", subject]).answers[0];
  const { id, reason, steps } = why("Never use yarn");
  expect([reason, steps[0].command]).toEqual([
    "It is a rule, so every session is told it.",
    `kedge inbox accept ${id}`,
  ]);
  ada.json(["inbox", "accept", id]);
  expect(why(id).steps).toMatchObject([{ command: `kedge forget ${id}` }]);

  ada.land(file("comands"));
  for (const subject of [id, "Never use yarn"]) expect(why(subject).reason).toMatch(/cannot be read.*yarn\.md:\d/);
  expect(why("Always squash merges").verdict).toBe("never_captured");
});
