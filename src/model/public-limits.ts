import { LIMITS as ALL } from "./limits.ts";

const PUBLIC = [
  "bodyBytes",
  "titleChars",
  "keyChars",
  "sessionChars",
  "reasonChars",
  "tags",
  "tagChars",
  "anchors",
  "anchorChars",
  "batchOperations",
  "fileBytes",
  "pathChars",
  "queryChars",
  "hits",
  "importLineBytes",
  "turnBytes",
] as const;

/** The limits on what a caller may pass. The others tune Kedge, and their names are not kept. */
export const LIMITS = Object.fromEntries(PUBLIC.map((name) => [name, ALL[name]])) as Readonly<
  Record<(typeof PUBLIC)[number], number>
>;
