// What a member's owner may ask of the library about its hub.
import * as z from "zod";
import { hubName } from "./messages.ts";

export const joinSchema = z.strictObject({
  url: z.string(),
  project: hubName,
  token: z.string(),
  /** Trust the hub's log as it is now, and send again what the hub has lost. */
  reset: z.boolean().optional(),
  /** Also send what is held back, because it was shared with an earlier team or came in an archive. */
  bring: z.boolean().optional(),
  /** Send the token and the memories over plain HTTP to another machine. */
  allow_http: z.boolean().optional(),
});
export type JoinInput = z.input<typeof joinSchema>;

export const flushSchema = z.strictObject({
  /** The address of a pull request whose citations are to be reported. */
  pr: z.string().max(2000).optional(),
  /** When to give up, in milliseconds since 1970. */
  until: z.number().optional(),
});
export type FlushInput = z.input<typeof flushSchema>;
