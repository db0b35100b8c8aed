/** A small project for scripted sessions to work in. */
export const SHOP_FILES = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test:unit": "node test/cart.js" } }\n',
  "src/cart.js": `export function total(items) {
  const subtotal = items.reduce((sum, item) => sum + item.cents, 0);
  return subtotal;
}
`,
  "test/cart.js": `import assert from "node:assert";
import { total } from "../src/cart.js";
assert(Number.isInteger(total([{ cents: 1999 }])));
console.log("1 passed");
`,
};

const taxed = (rounding) => `  return subtotal + Math.${rounding}(subtotal * 8 / 100);`;

/** Two turns: a rule, a command that fails and one that works, an edit, and then a correction. */
export const SHOP_SESSION = [
  {
    prompt:
      "In this repo we always keep money as integer cents, never floats. Add 8% tax to total() in src/cart.js and run the tests.",
    steps: [
      { say: "I'll run the tests first to get a baseline.", shell: "npm test" },
      { say: "There is no test script; the one defined is test:unit.", shell: "npm run test:unit" },
      { read: "src/cart.js" },
      { edit: { path: "src/cart.js", from: "  return subtotal;", to: taxed("floor") } },
      {
        say: "Added 8% tax to total() in src/cart.js, in integer cents. Tests run with `npm run test:unit`; `npm test` does not exist here.",
      },
    ],
  },
  {
    prompt: "No, don't use Math.floor for tax. We always round half up with Math.round.",
    steps: [
      {
        say: "You're right, switching to Math.round.",
        edit: { path: "src/cart.js", from: taxed("floor"), to: taxed("round") },
      },
      { shell: "npm run test:unit" },
      { say: "Tax now rounds half up with Math.round, and the tests pass." },
    ],
  },
];
