import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hex } from "../../support/secrets.js";
import { createProject, createRelay, createTeam, put } from "../support.js";

const [A, B, C] = [1, 2, 3].map((seed) => hex(40, seed));
const FILES = {
  "AGENTS.md": "- Never commit the generated client.\n",
  "src/tax.js": "/** Works out the tax. */\nexport function roundTax(cents) {\n  return Math.round(cents);\n}\n",
};

export function sharedWork(hub) {
  async function withOneMemory() {
    const call = await createProject(hub).caller("writer");
    const change = put("About the tax.", { anchors: [{ path: "src/tax.js" }] });
    await call("changes", { changes: [change, put("About no code.")] });
    const { id, rev } = change.memory;
    const claim = (sha, prev_sha) => call("claim", { job: "verify", sha, prev_sha });
    const report = async ({ claim }, sha, prev_sha, reason) => {
      const verdicts = [{ id, rev, freshness: "stale", reason }];
      return (await call("report", { job: "verify", claim, sha, prev_sha, is_descendant: true, verdicts, merged: [] }))
        .applied;
    };
    return { call, id, claim, report };
  }

  test("one claimant wins, and a slow machine cannot overwrite a newer head's result", async () => {
    const { call, id, claim, report } = await withOneMemory();
    const grants = await Promise.all(Array.from({ length: 8 }, () => claim(A, null)));
    const [slow, ...others] = grants.sort((a, b) => a.outcome.localeCompare(b.outcome));
    expect(slow).toMatchObject({ outcome: "granted", work: { memories: [{ id, anchors: [{ path: "src/tax.js" }] }] } });
    expect(others.map(({ outcome }) => outcome)).toEqual(Array(7).fill("taken"));
    expect(await report(await claim(B, null), B, null, "at B")).toBe(true);
    expect(await report(slow, A, null, "at A")).toBe(false);
    expect(await report(slow, A, B, "at A")).toBe(false);
    expect([(await claim(B, null)).outcome, (await claim(C, null)).outcome]).toEqual(["done", "behind"]);
    expect((await call("verdicts")).verdicts).toMatchObject([{ id, reason: "at B" }]);
  });

  test("a claim expires, and a head that has not moved is judged again after a day", async () => {
    const [abandoned, quiet] = [await withOneMemory(), await withOneMemory()];
    const first = await abandoned.claim(A, null);
    await quiet.report(await quiet.claim(A, null), A, null, "at A");
    await hub.withSql((sql) =>
      sql.script("UPDATE claims SET expires_at = now(); UPDATE jobs SET done_at = done_at - interval '25 hours'"),
    );
    const second = await abandoned.claim(A, null);
    expect([
      await abandoned.report(first, A, null, "late"),
      await abandoned.report(second, A, null, "in time"),
    ]).toEqual([false, true]);
    expect(await quiet.claim(A, A)).toMatchObject({ outcome: "granted" });
  });

  test("the first machine to see the head move works for all, from git's objects, through a force-push", async () => {
    const [shop, team, relay] = [createProject(hub), createTeam(FILES), await createRelay(hub)];
    const [adaClone, benClone] = [team.clone("ada"), team.clone("ben")];
    const ada = await shop.member("ada", { cwd: adaClone.repo, role: "curator" });
    const ben = await shop.member("ben", { cwd: benClone.repo, url: relay.url });
    const id = await ada.share("`roundTax` in src/tax.js rounds half up.");
    // Her work tree has no say.
    rmSync(join(adaClone.repo, "src/tax.js"));
    expect((await ada.store.refresh()).hub).toEqual({ pushed: 1, pulled: 0, jobs: ["verify", "codemap"] });
    expect(await ada.store.hub.status()).toMatchObject({ stale: 0, directories: 2 });

    relay.change = async (path, forward) =>
      JSON.parse(JSON.stringify(await forward()).replace("Works out", `From ${path}:`));
    expect((await ben.store.refresh()).hub).toEqual({ pushed: 0, pulled: 1, jobs: [] });
    expect((await ben.store.map({ dir: "src" })).units[0].body).toContain("From lookups: the tax");
    await ben.call("changes", { changes: [put("Never commit the generated client.", { origin: "captured" })] });
    await ben.call("cite", { pull_request: hex(32), number: 41, state: "open", ids: [id] });

    const start = adaClone.git("rev-parse", "HEAD");
    adaClone.git("commit", "-qam", "Drop the tax (#41)");
    adaClone.git("push", "-q");
    benClone.git("fetch", "-q");
    const seen = benClone.git("rev-parse", "origin/main");
    adaClone.git("commit", "-q", "--allow-empty", "-m", "Go on");
    adaClone.git("push", "-q");
    expect((await ben.store.refresh()).hub.jobs).toEqual(["verify", "codemap"]);
    expect((await ada.store.refresh()).hub.jobs).toEqual([]);
    expect(benClone.git("rev-parse", "origin/main")).toBe(seen);
    expect(await ada.store.hub.inbox()).toMatchObject({
      verdicts: [{ id, freshness: "stale" }],
      candidates: [{ repeats: "AGENTS.md" }],
    });
    expect(await ada.store.hub.status()).toMatchObject({
      jobs: Array(2).fill({ sha: adaClone.git("rev-parse", "HEAD"), by: "ben" }),
      most_used: [{ id, cited: 1, provisional: 0 }],
    });
    expect((await ben.store.recall({ query: "roundTax half up" })).hits[0]).toMatchObject({ id, freshness: "fresh" });

    adaClone.git("reset", "-q", "--hard", start);
    adaClone.git("push", "-q", "--force");
    await ada.store.refresh();
    expect(await ada.store.hub.status()).toMatchObject({ stale: 0, jobs: Array(2).fill({ sha: start }) });

    rmSync(team.remote, { recursive: true });
    benClone.git("commit", "-q", "--allow-empty", "-m", "More");
    benClone.git("update-ref", "refs/remotes/origin/main", "HEAD");
    expect(await ben.store.refresh()).toMatchObject({
      hub: { jobs: [] },
      notes: [expect.stringContaining("could not be fetched")],
    });
    benClone.git("remote", "set-url", "origin", "http://forge.invalid/shop.git");
    expect((await ben.store.refresh()).notes).toEqual([expect.stringContaining("plain HTTP")]);
  });

  test("neither a shallow clone nor a fork that is behind can undo a verdict", async () => {
    const [shop, team] = [createProject(hub), createTeam(FILES)];
    const [main, forked] = [team.clone("main"), team.clone("forked")];
    forked.git("clone", "-q", "--bare", ".", "../fork.git");
    forked.git("remote", "set-url", "origin", join(team.root, "fork.git"));
    const ada = await shop.member("ada", { cwd: main.repo });
    await ada.share("`roundTax` in src/tax.js rounds half up.");
    main.git("rm", "-q", "src/tax.js");
    main.git("commit", "-qm", "Drop the tax");
    main.git("push", "-q");
    await ada.store.refresh();
    main.git("commit", "-q", "--allow-empty", "-m", "Go on");
    main.git("push", "-q");
    main.git("clone", "-q", "--depth=1", `file://${team.remote}`, "../shallow");
    for (const cwd of [forked.repo, join(team.root, "shallow")]) {
      const { store } = await shop.member("other", { cwd });
      expect((await store.refresh()).hub.jobs).toEqual([]);
    }
    expect(await ada.store.hub.status()).toMatchObject({ stale: 1 });
  });
}
