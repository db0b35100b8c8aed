import type { Refusal, RequestOf, ResponseOf, RouteName } from "../routes.ts";

/** A refusal, or no answer at all. */
export type Failure = Omit<Refusal, "code"> & { code: Refusal["code"] | "UNREACHABLE" };

export type Reply<Data> = { data: Data; failure?: undefined } | { data?: undefined; failure: Failure };

const csrfToken = document.querySelector<HTMLMetaElement>('meta[name="csrf-token"]')?.content ?? "";

export async function ask<Name extends RouteName>(
  name: Name,
  request: RequestOf<Name>,
  signal: AbortSignal | null = null,
): Promise<Reply<ResponseOf<Name>>> {
  try {
    const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrfToken };
    const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal });
    const body = await response.json();
    return response.ok ? { data: body } : { failure: body };
  } catch (error) {
    return { failure: { code: "UNREACHABLE", error: String(error), remedy: "" } };
  }
}
