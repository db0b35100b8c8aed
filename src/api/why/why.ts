// `kedge why`: what Kedge did with a text or a memory, and why.
import { KedgeError } from "../../model/errors.ts";
import type { Environment } from "../locate.ts";
import type { Places } from "../places/places.ts";

export interface Explained {
  subject: string;
}

export async function why(
  _places: Places,
  _here: Environment,
  _subject: string,
  _options: { client?: string | undefined } = {},
): Promise<Explained> {
  throw new KedgeError("INVALID_INPUT", "This cannot be explained yet.", "Use `kedge recall --explain`.");
}
