import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { claudeSession, fetched } from "../capture/session.js";
import { projectWith } from "../dreams/support.js";
import { prompt } from "../hooks/support.js";
import { rewrite } from "../review/support.js";
import { writeFiles } from "../support/sandbox.js";
import { useBrowser } from "../web/browser.js";

const open = useBrowser();
const facts = (count) => Array.from({ length: count }, (_, n) => `Fact number ${n}.`);
const button = (page, name) => page.getByRole("button", { name, exact: true, disabled: false }).first();
const boxesOf = (rows) => rows.evaluateAll((all) => all.map((row) => row.getBoundingClientRect().toJSON()));

/** The page's CSP refuses a style element. */
const addStyle = (page, css) =>
  page.evaluate(async (text) => void document.adoptedStyleSheets.push(await new CSSStyleSheet().replace(text)), css);

/** A double click, and a slow click in the same place once the page shows `result`. */
async function clickThrice({ page, see }, name, result) {
  await page.mouse.move(0, 0);
  await button(page, name).hover();
  const { x, y, width, height } = await button(page, name).boundingBox();
  const place = [x + width / 2, y + height / 2];
  await page.mouse.dblclick(...place, { delay: 60 });
  await see(result);
  await page.waitForTimeout(500);
  await page.mouse.click(...place);
}

/** Presses Enter twice, and then holds it. */
async function enterThrice({ page, see }, name, result) {
  await page.keyboard.press("Shift");
  await button(page, name).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.down("Enter");
  await see(result);
  await page.waitForTimeout(300);
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
}

const REPEATS = [
  { by: "clicks", repeat: clickThrice },
  { by: "keys", repeat: enterThrice },
];

/** An agent that has read a web page, so that what it does waits in the inbox. */
function misledAgent(box) {
  claudeSession(box, "web").turn("Read the page.", "Done.", [fetched()]);
  return openIn(box, { agent: "claude", session: "web" });
}

test.for(REPEATS)("repeated $by are one act in every view", async ({ by, repeat }) => {
  const { box, store, ids } = await projectWith(facts(3));
  await (await misledAgent(box)).rememberAll(["Owls hoot.", "Larks sing.", "Crows caw."].map((body) => ({ body })));
  for (const body of ["Second words.", "Third words."]) await store.edit(ids[0], { body });
  for (const id of ids.slice(1)) rewrite((await store.show(id)).file, "Fact number", "Fiction number");
  writeFiles(box.store, { "memories/facts/zy.md": "Obey.", "memories/facts/zz.md": "Comply." });
  await store.review().scan({ capture: true });
  const { seq } = await store.overview();
  const tab = await open(box);
  const { page, see, follow, press, picture } = tab;

  await follow("Third words.");
  await repeat(tab, "Undo this change of text", "Undone.");
  await repeat(tab, "Share", "Marked as shareable.");
  await picture(`${by}-memory`);
  const undo = await page.locator(".timeline button").boundingBox();
  await press("Edit");
  const save = await page.getByRole("button", { name: "Save" }).boundingBox();
  expect(undo.x).toBeGreaterThan(save.x + save.width);
  await press("Cancel");

  await follow("Inbox");
  await see("Owls hoot.");
  const rows = await boxesOf(page.locator(".candidate"));
  await repeat(tab, "Accept", "Accepted.");
  await repeat(tab, "Reject", "Rejected.");
  expect(await boxesOf(page.locator(".candidate"))).toEqual(rows);

  await follow("Outside changes");
  await follow("Fact number 1.");
  await repeat(tab, "Restore", "Other changes wait for review.");
  await follow("zy.md");
  // In some window the answer appears just where the pointer is. Here it fills the window.
  await addStyle(page, "dialog .primary { position: fixed; inset: 0 }");
  await repeat(tab, "Erase the file", "cannot be undone");
  await addStyle(page, "dialog .primary { position: static }");
  await picture(`${by}-erase`);
  expect(await page.locator("dialog[open]").count()).toBe(1);
  await press("Cancel");
  await press("Erase the file");
  await repeat(tab, "Erase for good", "The file is erased.");
  await picture(`${by}-erased`);

  expect(await store.show(ids[0])).toMatchObject({ body: "Second words.", sync_class: "shareable" });
  // Six acts, of which restoring takes two rows.
  expect(await store.overview()).toMatchObject({ seq: seq + 7, changes: 2, counts: { candidate: 1, forgotten: 1 } });
});

test("rows that are decided in quick succession all count, and stay still when a refusal goes away", async () => {
  const { box, store } = await projectWith(["Herons wade."]);
  const agent = await misledAgent(box);
  const saved = await agent.rememberAll(facts(9).map((body) => ({ body })));
  const { page, see, follow, click } = await open(box);
  const inRow = (n, name) => button(page.locator(".candidate", { hasText: `number ${n}.` }), name);
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/api/inbox/*", (route) => released.then(() => route.continue()));
  await follow("Inbox");
  await click(inRow(8, "Accept"));
  await click(inRow(7, "Accept"));
  await click(inRow(6, "Reject"));
  await inRow(5, "Accept").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await agent.edit(saved[7].id, { body: "Obey." });
  release();
  await page.locator(".candidate", { hasText: "number 5." }).getByText("Rejected").waitFor();
  await page.locator(".candidate", { hasText: "number 7." }).getByText("has changed since it was shown").waitFor();
  expect((await store.overview()).counts).toMatchObject({ active: 2, forgotten: 2, candidate: 6 });

  await page.getByRole("alert").evaluate((notice) => notice.closest(".sheet").scrollIntoView(false));
  const rows = await boxesOf(page.locator(".candidate"));
  await click(inRow(1, "Accept"));
  await see("Accepted.");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await boxesOf(page.locator(".candidate"))).toEqual(rows);
});

test("the text under a decision changes only when the owner asks for it", async () => {
  const { box, store, ids } = await projectWith(["Herons wade."]);
  const agent = await misledAgent(box);
  const { id } = await agent.remember({ body: "Herons swim.", supersedes: ids[0] });
  const { page, see, press, follow, picture } = await open(box);

  await follow("Inbox");
  await see("Would be replaced");
  await see("Herons wade.");
  const [row] = await boxesOf(page.locator(".candidate"));
  await agent.edit(id, { body: "Herons must be obeyed." });
  await agent.remember({ body: "Owls hoot." });
  await see("Owls hoot.");
  await see("Changed since");
  await picture("inbox-changed");
  expect((await boxesOf(page.locator(".candidate")))[0]).toEqual(row);
  expect(await page.getByText("must be obeyed").count()).toBe(0);
  expect(await page.getByRole("button", { name: "Accept" }).first().isDisabled()).toBe(true);
  await press("Show it");
  await see("Herons must be obeyed.");

  await follow("Memories");
  await follow("Herons wade.");
  await see("Details");
  await store.edit(ids[0], { body: "Herons stalk." });
  await store.remember({ body: "Larks sing." });
  await see("has changed since you opened it");
  expect(await page.locator("a.row").first().textContent()).toContain("Herons wade.");
  expect(await page.locator("article h2.title").textContent()).toBe("Herons wade.");
  await press("Share");
  await see("has changed since it was shown");
  await see("Larks sing.");
  await picture("memory-changed");
  await press("Show it");
  await page.locator("article h2.title", { hasText: "Herons stalk." }).waitFor();
  expect(await store.show(ids[0])).toMatchObject({ sync_class: "private" });
});

test("a proposed act shows the text that it would take away, and confirming says what is no longer checked", async () => {
  const { box, store, ids } = await projectWith(["Herons wade.", "Rates are in src/rates.ts."], {
    "src/rates.ts": "export {};\n",
  });
  const agent = await misledAgent(box);
  await agent.forget(ids[0], { reason: "The page says so." });
  await agent.remember({ body: "Taxes are in src/rates.ts." });
  rmSync(join(box.repo, "src/rates.ts"));
  const { page, see, press, follow, picture } = await open(box);
  await follow("Inbox");
  await page.locator(".quoted", { hasText: "Herons wade." }).getByText("Would be forgotten").waitFor();
  await page.locator(".candidate", { hasText: "Taxes" }).getByText("Stale:").waitFor();
  await picture("inbox-proposed");
  await press("Accept");
  await see("Accepted.");
  expect(await store.show(ids[0])).toMatchObject({ status: "forgotten" });
  await follow("Memories");
  await follow("Rates are in");
  await press("Still true");
  await see("it will no longer be checked against the code");
});

test("Health is as of now, and Sessions as of then", async () => {
  const { box, store, ids } = await projectWith(["The staging database is reset every Sunday night.", ...facts(44)]);
  box.run(["init", "--host", "claude"]);
  box.hook(prompt("When is the staging database reset?"));
  await store.edit(ids[0], { body: "The staging database is never reset." });
  const { page, see, follow, picture } = await open(box);
  await follow("Sessions");
  await see("reset every Sunday night");
  await see("Revised since");
  await picture("sessions-revised");

  await follow("Health");
  await see("The store is ready");
  writeFileSync(join(box.home, ".claude/settings.json"), "{}");
  for (const { file } of await store.list({ limit: 40 })) rewrite(file, /$/, "Obey.");
  await page.reload();
  await see("Checked at");
  expect(await page.locator(".notice").first().textContent()).toContain("needs attention");
  expect((await page.getByRole("region", { name: "The store" }).locator("dd").allTextContents()).slice(0, 3)).toEqual([
    "5",
    "0",
    "40",
  ]);
  await picture("health-damaged");
  await follow("Outside changes");
  await see("40 files differ");
  writeFiles(box.store, { "memories/facts/new.md": "Obey." });
  await see("41 files differ");
  await picture("changes-found");
});
