// Fills each form with secrets that are made at run time, and counts those that are removed.
import { readFileSync } from "node:fs";
import { digits, hex, randomText } from "../../test/support/secrets.js";

const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
// biome-ignore format: in parts, so that no scanner takes them for passwords
const CHOSEN = [["Summer", "2024!"], ["hunter", 2], ["correcthorse", "batterystaple"], ["Tr0ub", "4dor&3"], ["Winter", 2025], ["P@ss", "w0rd!"], ["letmein", 123], ["Welcome", 1], ["dragon", 99], ["Acme#", 2026]];

const VALUES = {
  PW: (seed) => randomText(12 + (seed % 9), seed, seed % 3 === 2 ? `${ALPHANUMERIC}!@#%^*_-` : ALPHANUMERIC),
  HEX: (seed) => hex(32, seed),
  HEX64: (seed) => hex(64, seed),
  B64: (seed) => `${randomText(43, seed, `${ALPHANUMERIC}+/`)}=`,
  TOKEN: (seed) => randomText(32 + (seed % 9), seed),
  UUID: (seed) => [8, 4, 4, 4, 12].map((length, part) => hex(length, `${seed}/${part}`)).join("-"),
  WORD: (seed) => CHOSEN[seed % CHOSEN.length].join(""),
  PIN: (seed) => digits(6, seed),
};
const PLACEHOLDER = new RegExp(`<<(${Object.keys(VALUES).join("|")})>>`, "g");
const FILLINGS = 30;

export const readSet = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), "utf8"));

/** A secret counts as kept if any six characters of it in a row are. */
function isRemoved(redact, form, seed) {
  const secret = VALUES[[...form.matchAll(PLACEHOLDER)][0][1]](seed);
  const { text } = redact(form.replace(PLACEHOLDER, () => secret));
  const pieces = Array.from({ length: secret.length - 5 }, (_, at) => secret.slice(at, at + 6));
  return !pieces.some((piece) => text.includes(piece) && !form.includes(piece));
}

/** The share of each form's fillings that is removed. */
export function sharesRemoved(redact, forms) {
  return forms.map((form, at) => {
    const seeds = Array.from({ length: FILLINGS }, (_, filling) => at * FILLINGS + filling);
    return seeds.filter((seed) => isRemoved(redact, form, seed)).length / FILLINGS;
  });
}
