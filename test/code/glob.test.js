import { expect, test } from "vitest";
import { globMatcher } from "../../src/code/glob.ts";
import { prompt } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";

test.each([
  ["src/**/*.{ts,tsx}", "src/a.ts", true],
  ["src/**/*.{ts,tsx}", "src/ui/a.tsx", true],
  ["src/**/*.{ts,tsx}", "src/a.js", false],
  ["*.{js,{c,m}ts}", "a/b.mts", true],
  ["{src,lib/core}/**", "lib/core/a.js", true],
  ["**/{**/*.ts,**/*.tsx,**/*.js,**/*.jsx}", "packages/shop/src/ui/cart/summary-of-the-order.test.jsx", true],
  ["v{1..3}/*", "v2/a", true],
  ["v{1..3}/*", "v4/a", false],
  ["{{name}}/*", "{{name}}/a", true],
  ["a{b/*", "a{b/c", true],
  ["a{2}", "aa", false],
  ["**/*.yml", ".github/.ci.yml", true],
  ["app/[id]/(shop)/*.{ts,tsx}", "app/[id]/(shop)/page.tsx", true],
  ["app/{[...slug],home}/**", "app/[...slug]/page.tsx", true],
  ["app/[[...slug]]/**", "app/[[...slug]]/page.tsx", true],
  ["app/\\[id\\]/**", "app/[id]/page.tsx", true],
  ["app/(shop)/**", "app/shop/page.tsx", false],
  ["[!a].js", "b.js", true],
  ["[!a].js", "a.js", false],
  ["!a.js", "b.js", false],
  ["a|b", "a", false],
  ["[a]+", "aa", false],
  ["+(a|aa)", "aaa", false],
  ["a/**", "a", false],
  ["/", "a", false],
])("the pattern %s fits %s: %s", (glob, path, fits) => {
  expect(globMatcher(glob)(path)).toBe(fits);
});

// Without the limit, each of these would outlast the test's time limit.
test.each([
  ["stars", `${"*a".repeat(20)}b`, "a".repeat(200)],
  ["globstars", `${"**/a/".repeat(20)}b`, `${"a/".repeat(100)}a`],
  ["braces", `${"{a,a}".repeat(60)}b`, "a".repeat(200)],
  ["stars in braces", `{${"*/".repeat(30)},${"*a".repeat(20)}}b`, "a".repeat(200)],
  ["globstars in braces", `${"{**,b}/".repeat(16)}b`, `${"a/".repeat(100)}a`],
  ["ranges", `${"{1..9}*".repeat(20)}b`, "1".repeat(200)],
  ["extglobs", "+(*(a)|a)b", "a".repeat(200)],
  ["groups", "(a+)+b", "a".repeat(200)],
])("a pattern that runs away by %s matches nothing", (_, glob, path) => {
  expect(globMatcher(glob)(path)).toBe(false);
});

test.each([
  ["src/**/*.{ts,tsx}", "Look at src/ui/cart.tsx.", true],
  ["src/**/*.{ts,tsx}", "Look at ../shop/src/cart.ts", true],
  ["src/**/*.{ts,tsx}", "Look at (./src/cart.ts)", true],
  ["src/**/*.{ts,tsx}", "Look at src/cart.css", false],
  ["{package,tsconfig}.json", "Look at /home/dev/shop/tsconfig.json", true],
  ["app/[id]/(shop)/*.{ts,tsx}", "Look at app/[id]/(shop)/page.tsx", true],
])("a route for %s is called for by %j: %s", (glob, text, isServed) => {
  const routes = [{ id: "ui", globs: glob, text: "Use the design tokens." }];
  const box = createSandbox({ files: { ".claude/context-routes.json": JSON.stringify({ routes }) } });
  box.json(["refresh"]);
  expect(box.hook(prompt(text)).context.includes("Use the design tokens.")).toBe(isServed);
});

test("braces in .gitattributes stand for themselves, as they do to git", () => {
  const files = { ".gitattributes": "*.{js,ts} linguist-generated\n", "lib/a.js": "", "lib/b.{js,ts}": "" };
  const box = createSandbox({ files });
  expect(box.json(["map"]).units.find(({ dir }) => dir === "lib").body).toBe("Files: a.js.");
});
