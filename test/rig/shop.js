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
