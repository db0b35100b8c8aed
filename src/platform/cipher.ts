import { nodeCrypto } from "./hash.ts";

export const CIPHER = "aes-256-gcm";
export const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Returns a random nonce, the ciphertext and its tag. `context` is not stored, and `decrypt` must be given the same.
 */
export function encrypt(key: Buffer, plain: Buffer, context: string): Buffer {
  const nonce = nodeCrypto().randomBytes(NONCE_BYTES);
  const cipher = nodeCrypto().createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** The plain bytes, or undefined if the key or the context is wrong, or the bytes were changed. */
export function decrypt(key: Buffer, sealed: Buffer, context: string): Buffer | undefined {
  try {
    const decipher = nodeCrypto()
      .createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(context))
      .setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    // Node gives a failed authentication no code to tell it by.
    return undefined;
  }
}
