import { expect, test } from "vitest";
import { projectWith, RIVALS, TWINS } from "../dreams/support.js";
import { bodiesOf } from "../store/support.js";
import { useBrowser } from "../web/browser.js";

const open = useBrowser();
const MARKUP = "<img src=x onerror=alert(1)>";

test("the owner dreams, applies one proposal and undoes it; one that has been overtaken cannot be chosen", async () => {
  const episode = { body: MARKUP, kind: "episode", created_at: "2020-01-01" };
  const { box, store, ids } = await projectWith([...TWINS, ...RIVALS, episode]);
  const { page, see, press, follow, picture } = await open(box);
  await follow("Dreams");
  await see("No dream yet");
  await press("Dream");
  await see("3 proposals");
  await see(MARKUP);
  const merge = page.getByRole("listitem").filter({ hasText: "Merge what says the same" });
  await merge.getByRole("button", { name: "Apply" }).dblclick({ delay: 100 });
  await see("Applied 1 proposal.");
  expect(await bodiesOf(store)).toEqual([MARKUP, TWINS[0], ...RIVALS]);

  await store.edit(ids[3], { tags: ["metrics"] });
  await see("Changed since");
  await picture("dreams");
  await page.getByRole("checkbox", { name: "Choose all" }).check();
  await see("1 chosen");
  await store.dreams.run();
  await see("There has been a later dream.");
  await press("Show it");
  await see("2 proposals");
  await page.getByLabel("Which dream").selectOption({ index: 1 });
  await store.edit(ids[0], { tags: ["audit"] });
  await press("Undo the merge");
  await merge.getByRole("alert").waitFor();
  await store.undo(ids[0]);
  await press("Undo the merge");
  await see("Undone.");
  expect(await bodiesOf(store)).toHaveLength(5);
});

test("a click on the later dream is not lost to an answer that arrived just before it", async () => {
  const { box, store } = await projectWith([...TWINS, ...RIVALS]);
  await store.dreams.run();
  const { page, see, follow } = await open(box);
  await follow("Dreams");
  await see("2 proposals");
  await store.remember({ body: MARKUP, kind: "episode", created_at: "2020-01-01" });
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const button = [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Show it");
      if (!button) return;
      observer.disconnect();
      dispatchEvent(new Event("wheel"));
      button.click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await store.dreams.run();
  await see("3 proposals");
});

test("a memory's history opens the turns that it came from", async () => {
  const { box, store } = await projectWith(["Deploys run on Fridays."]);
  await store.transcripts.start({ id: "talk", classification: "restricted" });
  await store.transcripts.append({ role: "user", content: `Who owns billing? ${MARKUP}` });
  await store.remember({ body: "Mara owns billing." });
  await store.transcripts.append({ role: "assistant", content: "The code owners file names Mara." });
  const { page, see, follow, click, picture } = await open(box);
  await follow("Mara owns billing.");
  await click(page.getByText("From 2 turns of the transcript talk"));
  await see(`Who owns billing? ${MARKUP}`);
  await see("The code owners file names Mara.");
  await picture("turns");
});
