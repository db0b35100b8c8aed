import { KedgeError } from "./errors.ts";

/** Reading stops at the limit, whatever length the request declares. */
export async function readJson({ body }: Request | Response, mostBytes: number): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > mostBytes) {
      throw new KedgeError("TOO_LARGE", `The request is over the limit of ${mostBytes / 1024} KiB.`, "Shorten it.");
    }
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (cause) {
    throw new KedgeError("INVALID_INPUT", "The request is not JSON.", "Send one JSON object.", { cause });
  }
}
