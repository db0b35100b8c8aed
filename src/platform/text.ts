// Turns the bytes of a file that a person or another program saved into text.
import { isUtf8 } from "node:buffer";

/** Drops a byte order mark, and ends every line with a line feed. Bytes that are not UTF-8 become U+FFFD. */
export const decodeText = (bytes: Uint8Array | undefined): string =>
  new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");

/** As `decodeText`, but undefined unless the bytes are UTF-8. */
export const decodeStrictly = (bytes: Uint8Array): string | undefined =>
  isUtf8(bytes) ? decodeText(bytes) : undefined;
