import type { ErrorCode, KedgeError } from "../../model/errors.ts";

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  TOKEN_REFUSED: 401,
  ROLE_REFUSED: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
  HUB_FAILED: 503,
};

const HEADERS: Record<number, Record<string, string>> = {
  401: { "www-authenticate": "Bearer" },
  429: { "retry-after": "60" },
  503: { "retry-after": "1" },
};

export function refuse({ code, message, remedy }: KedgeError): Response {
  const status = STATUSES[code] ?? 500;
  // Only errors that have a status in STATUSES are worded for a caller.
  const error = status === 500 ? "The hub failed. Its log has the cause." : message;
  return Response.json({ error, code, remedy }, { status, headers: HEADERS[status] ?? {} });
}
