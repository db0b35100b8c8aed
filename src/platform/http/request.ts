// Every HTTP request that Kedge makes goes through here, so that the user's proxy settings hold for all of them.
import { isLoopback } from "../../model/hub/plain-http.ts";

/** A request that failed on its way through a proxy. The message never holds the proxy's password. */
export class ProxyFailed extends Error {}

/** The variable that names the proxy for a protocol. Lower case comes first, as with curl. */
const proxyVariable = (protocol: string): string | undefined =>
  [...(protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : []), "http_proxy", "HTTP_PROXY"].find(
    (name) => process.env[name],
  );

function proxyIn(variable: string): URL {
  const value = process.env[variable]?.trim() ?? "";
  const address = value.includes("://") ? value : `http://${value}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // An @ after the host means that a password's / or # ended the host early, and part of the password would be shown.
  if (url && /^https?:$/.test(url.protocol) && !(url.pathname + url.search + url.hash).includes("@")) return url;
  throw new ProxyFailed(`${variable} is not a proxy's address, such as http://proxy.example.com:3128`);
}

function reasonFor(error: Error & { code?: unknown }): string {
  return error.cause instanceof Error ? reasonFor(error.cause) : error.message || String(error.code);
}

/** As `fetch`, but through the user's proxy, unless the address is on loopback. */
export async function fetchUrl(url: string, init: RequestInit): Promise<Response> {
  if (!proxyVariable("https:")) return fetch(url, init);
  // Loading undici makes its agent the global one, unless Node has set its own, which a first use of Headers does.
  new Headers();
  const { fetchByProxy } = await import("./proxy.ts");
  let used: string | undefined;
  const proxyFor = (origin: URL): URL | undefined => {
    used = undefined;
    const variable = !isLoopback(origin) && proxyVariable(origin.protocol);
    return variable ? proxyIn(variable) : undefined;
  };
  const onUse = (proxy: URL): void => {
    used = proxy.origin;
  };
  return fetchByProxy(url, init, proxyFor, onUse).catch((error: Error) => {
    if (error.cause instanceof ProxyFailed) throw error.cause;
    if (!used) throw error;
    throw new ProxyFailed(
      `through the proxy ${used}: ${init.signal?.aborted ? "no answer in time" : reasonFor(error)}`,
    );
  });
}
