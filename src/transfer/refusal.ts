import { KedgeError } from "../model/errors.ts";

/** Whether an error is about one record or file alone, so that the rest can go on. A lock, damage or a bad setting is not. */
export const isRefusal = (error: unknown): error is KedgeError =>
  error instanceof KedgeError && error.exitCode === 2 && error.code !== "INVALID_SETTINGS";
