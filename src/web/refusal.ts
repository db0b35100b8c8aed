import type { ContentfulStatusCode } from "hono/utils/http-status";
import { toKedgeError } from "../model/errors.ts";
import type { AccessCode, Refusal } from "./routes.ts";

const STATUSES: Partial<Record<Refusal["code"], ContentfulStatusCode>> = {
  INVALID_INPUT: 400,
  SIGNED_OUT: 401,
  FORBIDDEN: 403,
  PAGE_EXPIRED: 403,
  NOT_FOUND: 404,
  TOO_LARGE: 413,
  LOCKED: 423,
  INTERNAL: 500,
  IO_FAILED: 500,
  BUSY: 503,
  TIMED_OUT: 504,
};

/** A refusal of the server's own, where the store's are `KedgeError`s. */
export class AccessError extends Error {
  readonly code: AccessCode;
  readonly remedy: string;

  constructor(code: AccessCode, message: string, remedy: string) {
    super(message);
    this.code = code;
    this.remedy = remedy;
  }
}

export function refusalOf(cause: unknown): Refusal {
  const { message, code, remedy } = cause instanceof AccessError ? cause : toKedgeError(cause);
  return { error: message, code, remedy };
}

/** What is not listed is a conflict with the state of the store. */
export const statusOf = ({ code }: Refusal): ContentfulStatusCode => STATUSES[code] ?? 409;
