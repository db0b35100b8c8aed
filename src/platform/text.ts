// Turns the bytes of a file that a person or another program saved into text.
import { isUtf8 } from "node:buffer";

/** The text as it is, without its byte order mark. Undefined unless the bytes are UTF-8. */
export const decodeUtf8 = (bytes: Uint8Array): string | undefined =>
  isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;

/** As `decodeUtf8`, with line feeds alone for line ends. */
export const decodeLines = (bytes: Uint8Array): string | undefined => decodeUtf8(bytes)?.replace(/\r\n?/g, "\n");
