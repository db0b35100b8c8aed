import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startUi } from "./support.js";

/** A folder to keep pictures of the views in. */
const PICTURES = process.env.KEDGE_SCREENSHOTS;
/** Never requested: the test answers for it. */
const OTHER_SITE = "http://localhost/links";
const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: OFFLINE });
}

/** One Chromium for a test file. A page fails its test if it throws, breaks its CSP or asks another origin. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async function open(box, { flags = [], isLinked = false, ...options } = {}) {
    const ui = await startUi(box, ...flags);
    const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, locale: "en-GB", ...options });
    const page = await context.newPage();
    if (isLinked) {
      await page.route(OTHER_SITE, (route) =>
        route.fulfill({ contentType: "text/html", body: `<a href="${ui.url}">Go</a>` }),
      );
      await page.goto(OTHER_SITE);
    }
    const faults = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(new URL(ui.url).origin) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await (isLinked ? page.getByRole("link").click() : page.goto(ui.url));
    // Playwright's pointer jumps, and a hand's travels. Without leaving, a click would be taken for a repeat.
    const click = async (target) => {
      await page.mouse.move(0, 0);
      await target.click();
    };
    return {
      ui,
      page,
      click,
      press: (name) => click(page.getByRole("button", { name, exact: true }).last()),
      follow: (name) => click(page.getByRole("link", { name }).first()),
      picture: (name) => PICTURES && page.screenshot({ path: join(PICTURES, `${name}.png`) }),
      see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    };
  };
}
