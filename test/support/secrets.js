// Test secrets are made at run time, so that nothing committed looks like one to a scanner.
import { createHash } from "node:crypto";

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS = "0123456789";
const ALPHANUMERIC = UPPER + UPPER.toLowerCase() + DIGITS;

/** Random-looking characters that are the same on every run for one `seed`. */
export function randomText(length, seed = 0, alphabet = ALPHANUMERIC) {
  const bytes = createHash("shake256", { outputLength: length }).update(`${seed}/${length}`).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
}

export const hex = (length, seed = 0) => randomText(length, seed, `${DIGITS}abcdef`);
export const digits = (length, seed = 0) => randomText(length, seed, DIGITS);

export const awsKey = (seed = 0) => `AKIA${randomText(16, seed, `${UPPER}234567`)}`;
export const awsSecretKey = (seed = 0) => `${randomText(13, seed)}/${randomText(26, seed)}`;
export const githubToken = (seed = 0) => `ghp_${randomText(36, seed)}`;
export const password = (seed = 0) => `${randomText(5, seed)}7q${randomText(6, seed)}`;

export function jwt(seed = 0) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  return [encode({ alg: "HS256" }), encode({ sub: seed }), randomText(43, seed)].join(".");
}

export const keyFence = (side, label = "RSA") => `-----${side} ${[label, "PRIVATE", "KEY"].join(" ").trim()}-----`;

/** The lines of a PEM key, fences included. */
export function privateKeyLines(label = "RSA") {
  const body = [randomText(64, 1), randomText(64, 2), `${randomText(10)}==`];
  return [keyFence("BEGIN", label), ...body, keyFence("END", label)];
}

export const privateKey = (label = "RSA") => privateKeyLines(label).join("\n");
