import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession, ran } from "../capture/session.js";
import { projectWith } from "../dreams/support.js";
import { importMemories, prompt } from "../hooks/support.js";
import { rewrite } from "../review/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { useBrowser } from "../web/browser.js";
import { addRules, createShop, tamperWith } from "../web/shop.js";

const open = useBrowser();
const rowsOf = (page) => page.locator("a.row");
const titled = (page, title) => page.locator("article h2.title").getByText(title, { exact: true }).waitFor();
const memoryOf = (box, id) => box.json(["show", id]).memory;

test("a file edited on disk is withheld; one field of it is adopted, and another memory is restored", async () => {
  const shop = createShop();
  const { box, ids, fileOf } = shop;
  const staging = readFileSync(fileOf("staging"));
  const before = memoryOf(box, ids.deploy);
  const { page, see, press, follow } = await open(box);
  await see("How we deploy");
  tamperWith(shop);
  await page.getByLabel("Status").selectOption("quarantined");
  await rowsOf(page).nth(2).waitFor({ state: "detached" });
  expect(await rowsOf(page).count()).toBe(2);
  await follow("How we deploy");
  await see("Withheld from agents: changed outside Kedge");
  expect(await page.content()).not.toContain("checks skipped");
  expect(box.hook(prompt("How do deploys go out from the release branch?")).context).not.toContain("Deploys");

  await press("Review");
  await see("checks skipped");
  await see("sync_class");
  await page.getByRole("checkbox", { name: "Tags" }).check();
  await press("Adopt ticked fields");
  await see("Adopted as your own edit.");
  expect(memoryOf(box, ids.deploy)).toMatchObject({
    status: "active",
    tags: ["release", "ci"],
    body: before.body,
    sync_class: "private",
  });

  await see("2 files differ");
  await press("Capture for review");
  await follow("The staging database");
  await press("Restore");
  await see("Restored.");
  expect(readFileSync(fileOf("staging"))).toEqual(staging);
  await follow("Next change");
  await press("Erase the file");
  await press("Erase for good");
  await see("Nothing waits for review");
  expect(box.json(["review", "scan"]).changes).toEqual([]);
});

test("under --watch a change appears by itself, and a late write asks for another look", async () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Totals are rounded once.", "--title", "Rounding"]);
  const { page, see, press, follow } = await open(box, { flags: ["--watch"] });
  await follow("Outside changes");
  await see("Watching for changes");
  rewrite(memoryOf(box, id).file, "once", "twice");
  await page.getByRole("checkbox", { name: "Text" }).check();
  const [{ change_id }] = box.json(["review", "list"]).changes;
  rewrite(join(box.store, "conflicts/quarantine", change_id, `${id}.md.q`), "twice", "thrice");
  await press("Adopt ticked fields");
  await see("not as it was previewed");
  await press("Try again");
  await see("thrice");
  expect(await page.getByRole("checkbox", { name: "Text" }).isChecked()).toBe(false);
  expect(memoryOf(box, id).status).toBe("quarantined");
});

test("a memory's change stays open through further saves, however many wait; one act restores the rest", async () => {
  const long = `Owls hoot. ${"Words go on here. ".repeat(600)}End.`;
  const facts = Array.from({ length: 60 }, (_, n) => `Fact number ${n}.`);
  const { box, store, ids } = await projectWith([
    { body: "Totals are rounded once.", title: "Rounding" },
    long,
    ...facts,
  ]);
  const files = await Promise.all(ids.map(async (id) => (await store.show(id)).file));
  const recorded = files.map((file) => readFileSync(file, "utf8"));
  const saveAs = (word) => writeFileSync(files[0], recorded[0].replace("once", word));
  const capture = () => store.review().scan({ capture: true });
  for (const file of files.slice(2, 57)) rewrite(file, "Fact number", "Fiction number");
  writeFileSync(files[1], recorded[1].replace("Owls hoot. Words", "Bats hoot. Words").replace("End.", "Fin."));
  await capture();
  saveAs("twice");
  const { page, see, press, follow } = await open(box);
  const goTo = (hash) => page.evaluate((to) => location.assign(to), hash);
  await goTo(`#/memories/${ids[0]}`);
  await press("Review");
  await see("twice");
  saveAs("thrice");
  await capture();
  await see("thrice");
  saveAs("never");
  await press("Scan");
  await see("Another file has been put in its place");
  renameSync(files[0], join(box.root, "away.md"));
  await page.getByText("Comparing files").waitFor({ state: "detached" });
  await press("Scan");
  await see("thrice");
  await press("Restore");
  await see("Other changes wait");

  await goTo(`#/changes/${ids[1]}`);
  await see("[…]");
  await page.getByRole("checkbox", { name: "Text" }).check();
  await press("Adopt ticked fields");
  await see("Adopted as your own edit.");
  expect((await store.show(ids[1])).body).toMatch(/^Bats.{10000,}Fin\.$/);

  for (const file of files.slice(57)) rewrite(file, "Fact number", "Fiction number");
  await follow("Next change");
  await press("Restore all");
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).click();
  await see("Restored 60 files.");
  expect(files.map((file) => readFileSync(file, "utf8")).toSpliced(1, 1)).toEqual(recorded.toSpliced(1, 1));
});

test("a memory is found and edited by keyboard, then confirmed, shared, forgotten and brought back", async () => {
  const { box, ids } = createShop();
  const { page, see, press, follow } = await open(box);
  await see("How we deploy");
  await page.keyboard.press("/");
  await page.keyboard.type("carrier parame");
  await page.keyboard.press("Enter");
  await see("now takes (parcel, carrier)");
  await page.keyboard.press("e");
  await page.getByLabel("Text").fill("`quote` in src/ship.ts asks the carrier for a rate.");
  await page.keyboard.press("Control+Enter");
  await page.locator("ins", { hasText: "asks" }).first().waitFor();
  expect(memoryOf(box, ids.quote).body).toContain("asks the carrier");
  await press("Undo this change of text");
  await see("now takes (parcel, carrier)");

  await press("Still true");
  await see("Anchored to the code as it is now.");
  await press("Share");
  await see("Marked as shareable.");
  await press("Forget");
  await page.getByLabel("Reason").fill("No longer matters.");
  await page.keyboard.press("Enter");
  await see("Agents are no longer given it.");
  expect(memoryOf(box, ids.quote)).toMatchObject({ status: "forgotten", sync_class: "shareable" });

  await page.keyboard.press("2");
  await see("Never ship parcels on Fridays.");
  for (const key of ["j", "j", "k", "j", "Tab", "Space"]) await page.keyboard.press(key);
  expect(await page.locator(".candidate input").nth(1).isChecked()).toBe(true);
  await page.getByLabel("1 chosen").check();
  await page.getByRole("button", { name: "Accept" }).first().click();
  await see("Nothing is waiting");
  expect(box.json(["inbox"]).memories).toEqual([]);
  await follow("Memories");
  await page.getByLabel("Status").selectOption("forgotten");
  await expect.poll(() => page.locator("a.row").count(), { timeout: 30_000 }).toBe(1);
});

test("stored markup stays text in every view", async () => {
  const markup = '<img src=x onerror="document.title=1"><a href="//example.com">link</a>';
  const box = createSandbox();
  const { id } = box.json(["remember", `Zebra ${markup}`, "--tag", "<b>tag</b>"]);
  box.json(["edit", id, `Zebra crossing ${markup}`]);
  expect(box.hook(prompt("Where is the zebra crossing?", { session_id: markup })).context).toContain(id);
  writeFiles(box.store, { "memories/<img src=x>.md": `---\n<img src=x>: 1\n---\n${markup}` });
  box.json(["review", "scan", "--capture"]);
  const { page, see } = await open(box);
  for (const route of [`memories/${id}`, "changes", "sessions", "health"]) {
    await page.evaluate((hash) => location.assign(hash), `#/${route}`);
    await page.locator(`nav [aria-current=page][href="#/${route.split("/")[0]}"]`).waitFor();
    await see("<img src=x");
    expect(await page.locator("img, b, [onerror], a[href^='//']").count()).toBe(0);
  }
});

test("a link on another site signs in; keys go on through long lists; a server that has gone is said to be gone", async () => {
  const box = createSandbox();
  const { ui, page, see, press } = await open(box, { isLinked: true });
  for (const [key, words] of Object.entries({
    1: "No memories yet",
    2: "Nothing is waiting",
    3: "Nothing waits for review",
    4: "No sessions yet",
    5: "The store is ready",
    7: "There is no AGENTS.md",
  })) {
    await page.locator("nav").waitFor();
    await page.keyboard.press(key);
    await see(words);
  }
  await page.keyboard.press("1");
  importMemories(
    box,
    Array.from({ length: 70 }, (_, n) => ({ body: `Fact number ${n}.` })),
  );
  await see("Fact number 69.");
  expect(await page.locator("a.row").count()).toBe(50);
  for (let row = 0; row < 51; row++) await page.keyboard.press("j");
  await titled(page, "Fact number 19.");
  await press("Forget");
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await rowsOf(page).getByText("Fact number 19.").waitFor({ state: "detached" });
  await page.keyboard.press("j");
  await titled(page, "Fact number 18.");
  await page.keyboard.press("/");
  await page.keyboard.type("numb");
  await rowsOf(page).nth(50).waitFor({ state: "detached" });
  expect(await page.locator(".split-list").evaluate((list) => list.scrollTop)).toBe(0);
  await page.keyboard.press("Enter");
  await titled(page, await rowsOf(page).first().locator("strong").textContent());

  box.json(["remember", "The staging database is reset every Sunday night."]);
  const begin = (session_id) => box.hook(prompt("When is the staging database reset?", { session_id }));
  for (let n = 0; n < 21; n++) begin(`s${n}`);
  await page.keyboard.press("4");
  await see("s20");
  expect(await page.locator("mark").textContent()).toMatch(/staging.*database/);
  begin("later");
  await rowsOf(page).getByText("later").waitFor();
  expect(await page.locator("article code").first().textContent()).toBe("s20");
  await press("Show more");
  await rowsOf(page).getByText("s0").click();
  await page.locator("article").getByText("s0").waitFor();
  await ui.stop();
  await see("Kedge is not answering.");
});

test("each kind of memory has its own acts, and every view fits its window", async () => {
  const shop = createShop();
  const { box } = shop;
  const ids = { ...shop.ids, ...addRules(shop) };
  tamperWith(shop);
  box.json(["review", "scan", "--capture"]);
  const { page, see, press, follow, picture } = await open(box);
  const goTo = (route) => page.evaluate((hash) => location.assign(hash), `#/${route}`);
  const buttons = () => page.locator("article > .stack > .actions button").allTextContents();

  await page.getByLabel("Show").selectOption("published");
  await rowsOf(page).nth(1).waitFor({ state: "detached" });
  await follow("Never generate the client");
  await see(".kedge/client.md");
  expect(await buttons()).toEqual(["Accept the guard", "Reject the guard", "Pin", "Mute"]);
  for (const act of ["Accept the guard", "Pin", "Unpin", "Lift the guard", "Mute", "Unmute"]) await press(act);
  await see("Agents are given it again.");
  await goTo(`memories/${ids.guard}?only=rule`);
  await rowsOf(page).getByText("Guard: 1 stopped").waitFor();
  await rowsOf(page).getByText("src/cart.ts").waitFor();
  await rowsOf(page).getByText("Personal").waitFor();

  await goTo(`memories/${ids.decision}`);
  await page.locator("dd", { hasText: "The bank drops requests." }).first().waitFor();
  await page.locator(".quoted", { hasText: "idempotency key" }).getByText("Replaced by").waitFor();
  await press("Undo superseding it");
  await see(`Its replacement, ${ids.later}, is still served.`);

  const views = {
    [`memories/${ids.retries}`]: ".timeline ins",
    [`memories/${ids.quote}`]: "article .notice.tone-bad",
    inbox: ".candidate",
    [`changes/${ids.deploy}`]: ".compared",
    changes: "a.row",
    sessions: "a.row",
    repository: "ins:text('attempts')",
    health: "details",
  };
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  for (const [index, [route, ready]] of Object.entries(views).entries()) {
    await goTo(route);
    await page.locator(ready).first().waitFor();
    await page.locator(".loading").first().waitFor({ state: "detached" });
    if (route === "repository") for (const words of ["AGENTS.md:1", ".kedge/rates.md"]) await see(words);
    if (route === "health") expect(await page.locator("dt:text('Calls stopped') + dd").textContent()).toBe("1");
    for (const [name, width, colorScheme, language] of [
      ["dark-chinese", 1360, "dark", "zh-Hans"],
      ["narrow", 420, "light", "en"],
      ["light", 1360, "light", "en"],
    ]) {
      await page.setViewportSize({ width, height: 820 });
      await page.emulateMedia({ colorScheme });
      await page.locator(".preferences select").first().selectOption(language);
      await page
        .locator("nav")
        .getByText(language === "en" ? "Health" : "健康状况")
        .waitFor();
      const overflows = await page.evaluate(() =>
        [...document.querySelectorAll("html, main, .split-item")].some((box) => box.scrollWidth > box.clientWidth),
      );
      expect(overflows, `${route} ${name}`).toBe(false);
      expect((await background()) === "rgb(255, 255, 255)").toBe(colorScheme === "light");
      await picture(`${name}-${index}-${route.split("/")[0]}`);
    }
  }
});

test("the inbox rehearses each waiting guard once, and shows the calls as text", async () => {
  const box = createSandbox();
  const said = "Never force-push.";
  const calls = [ran("git push --force origin main # <b>now</b>"), ran("npm test && git push --force"), ran("ls")];
  claudeSession(box, "earlier").write("Push it.", "Done.", calls);
  box.hook(prompt(said));
  const save = (...args) =>
    box.json(["remember", ...args, "--personal"], { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "session-1" } });
  save(said, "--quote", said, "--guard-command", "git push --force");
  const { page, see, follow, picture } = await open(box);
  const asked = [];
  page.on("request", (request) => request.url().endsWith("guard/rehearse") && asked.push(request));
  await follow("Inbox");
  await see("would have stopped 2 of 3 commands and edits");
  await see("# <b>now</b>");
  save("Answer in British English.");
  await see("British English");
  expect(asked).toHaveLength(1);
  await picture("inbox-rehearsal");
});

test("a personal rule is for all projects, and its outside change is pointed to", async () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Answer in British English.", "--personal"]);
  const { page, see, follow, picture } = await open(box, { locale: "zh-CN" });
  await page.getByLabel("语言").selectOption("en");
  await follow("British English");
  await see("Every agent in all your projects");
  rewrite(memoryOf(box, id).file, "English.\n", "Welsh.\n");
  await follow("Outside changes");
  await see("The personal store has 1 outside change");
  await see("Only the personal store needs review");
  await picture("personal-changes");
});
