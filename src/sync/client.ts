// Calls a hub over HTTP: checks the address and token, limits each request's time, and validates each answer.
import { KedgeError, systemCode } from "../model/errors.ts";
import { refusePlainHttp } from "../model/hub/plain-http.ts";
import {
  type InputOf,
  type OutputOf,
  PROJECT_PATH,
  ROUTES,
  type Route,
  type RouteName,
  refusalFrom,
} from "../model/hub/routes.ts";
import { LIMITS } from "../model/limits.ts";
import { readJson } from "../model/read-json.ts";
import { fetchUrl, ProxyFailed } from "../platform/http/request.ts";

/** A page of candidates, each with the text that it would replace, is the largest answer. */
const MOST_ANSWER_BYTES = 128 * 1024 * 1024;

export interface HubAddress {
  url: string;
  project: string;
  token: string;
  allow_http?: boolean | undefined;
}

export function refuseUnencrypted({ url, allow_http }: Pick<HubAddress, "url" | "allow_http">): void {
  if (!allow_http) refusePlainHttp(url, "give --allow-http to `kedge hub join` or `kedge run`");
}

/** The address without its last slash. */
export function hubUrlOf(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash)) {
    return url.href.replace(/(?<!\/)\/+$/, "");
  }
  const remedy = "Write it as https://hub.example.com, with no password or query.";
  throw new KedgeError("INVALID_INPUT", "That is not a hub's address.", remedy);
}

export function hubTokenOf(given: string): string {
  if (/^[!-~]{1,200}$/.test(given.trim())) return given.trim();
  const message = given.trim() ? "That is not a hub token." : "There is no hub token.";
  throw new KedgeError("INVALID_INPUT", message, "Set KEDGE_HUB_TOKEN to what `kedge hub token create` printed.");
}

function whyUnreachable(error: Error): string {
  if (error instanceof ProxyFailed) return error.message;
  if (error.name === "AbortError") return "no answer in time";
  return systemCode(error.cause) || (error.cause as Error | undefined)?.message || "the connection failed";
}

/** Calls one project's routes, and believes no answer that does not fit its schema. */
export class HubClient {
  readonly #address: HubAddress;
  readonly #deadline: number;
  readonly #signal: AbortSignal | undefined;

  constructor(address: HubAddress, deadline = Number.POSITIVE_INFINITY, signal?: AbortSignal) {
    this.#signal = signal;
    this.#address = address;
    this.#deadline = deadline;
  }

  async call<Name extends RouteName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    refuseUnencrypted(this.#address);
    const route: Route = ROUTES[name];
    const { response, body } = await this.#exchange(route, input).catch(this.#unreachable);
    if (!response.ok) throw refusalFrom(body, response.status);
    const { data } = route.output.safeParse(body);
    if (data) return data as OutputOf<Name>;
    const message = `What answered at ${this.#address.url} is not a hub that this Kedge understands.`;
    throw new KedgeError("HUB_FAILED", message, "Check the address, or upgrade Kedge.");
  }

  /** Every page of a listing. */
  async *pages<Name extends "candidates" | "verdicts" | "work">(name: Name, after = ""): AsyncIterable<OutputOf<Name>> {
    for (let from: string | null = after; from !== null; ) {
      const page: OutputOf<Name> = await this.call(name, { after: from } as InputOf<Name>);
      const { next } = page as { next: string | null };
      yield page;
      from = next !== null && next > from ? next : null;
    }
  }

  readonly #unreachable = (cause: Error): never => {
    const message = `The hub at ${this.#address.url} cannot be reached (${whyUnreachable(cause)}).`;
    throw new KedgeError("HUB_UNREACHABLE", message, "Nothing is lost: try again when it is back.", { cause });
  };

  async #exchange({ method, path }: Route, input: unknown): Promise<{ response: Response; body: unknown }> {
    const { url, project, token } = this.#address;
    const query = method === "GET" && input ? `?${new URLSearchParams(input as Record<string, string>)}` : "";
    // A timer of our own, because `AbortSignal.any` lets the collector take a timeout before it fires.
    const limit = new AbortController();
    const leftMs = Math.min(LIMITS.hubRequestMs, this.#deadline - Date.now());
    const timer = setTimeout(() => limit.abort(), leftMs);
    const signal = this.#signal ? AbortSignal.any([limit.signal, this.#signal]) : limit.signal;
    try {
      const response = await fetchUrl(url + PROJECT_PATH.replace("{project}", project) + path + query, {
        method,
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        ...(method === "POST" && { body: JSON.stringify(input) }),
        // The token and the memories go to the address that was joined, and nowhere else.
        redirect: "manual",
        signal,
      });
      const body = await readJson(response, MOST_ANSWER_BYTES).catch((error) => {
        if (!(error instanceof KedgeError)) throw error;
      });
      return { response, body };
    } finally {
      clearTimeout(timer);
    }
  }
}
