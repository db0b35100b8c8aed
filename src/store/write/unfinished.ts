import { KedgeError, toKedgeError } from "../../model/errors.ts";

/** A failure after the commit point, which must not be taken for a refusal: the rows stand. */
export function writeUnfinished(what: string, cause: unknown, next = "Kedge then finishes it by itself."): KedgeError {
  const { message, remedy } = toKedgeError(cause);
  return new KedgeError("WRITE_UNFINISHED", `${what} ${message}`, `${remedy} ${next}`, { cause });
}
