// The part of a memory that is read for claims, and the parts of an anchor that may quote it.
import type { Anchor } from "../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../model/text.ts";
import { readText, type Text } from "../claims/text.ts";

const READ_CHARS = 8000;

export interface Words {
  title?: string | undefined;
  key?: string | undefined;
  body: string;
}

export const wholeText = ({ title, body }: Words): string =>
  title && hasOwnTitle({ title, body }) ? `${title}\n\n${body}` : body;

export const readRedacted = (text: string, folder: string): Text =>
  readText(text.replace(/\[redacted:[^[\]]*\]/g, "…").slice(0, READ_CHARS), folder);

export function textsOf({ path, symbol = "", evidence = [], spelling = "" }: Anchor): string[] {
  return [path, symbol, spelling, ...evidence.map(({ text }) => text)];
}
