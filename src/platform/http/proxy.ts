// The only file that imports undici. It is built as a bundle of its own, which loads only where a proxy is set.
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, Pool, type RequestInit as UndiciInit } from "undici";

/** Sends through `proxy`, unless NO_PROXY names the host. undici does not say which it did, so its pools are watched. */
function agentFor(proxy: URL, onUse: (proxy: URL) => void): Dispatcher {
  const factory = (origin: string | URL, options: object): Dispatcher => {
    const pool = new Pool(origin, options);
    if (new URL(origin).origin !== proxy.origin) return pool;
    return pool.compose((dispatch) => (request, handler) => {
      onUse(proxy);
      return dispatch(request, handler);
    });
  };
  const address = { httpProxy: proxy.href, httpsProxy: "" };
  // Most proxies open a tunnel only to port 443, so plain HTTP is handed to them as it is.
  return new EnvHttpProxyAgent({ ...address, proxyTunnel: false, factory, clientFactory: factory });
}

/** `proxyFor` is asked again at each redirect. */
export async function fetchByProxy(
  url: string,
  init: RequestInit,
  proxyFor: (origin: URL) => URL | undefined,
  onUse: (proxy: URL) => void,
): Promise<Response> {
  const agents: Dispatcher[] = [];
  const dispatch: Dispatcher["dispatch"] = (request, handler) => {
    const proxy = proxyFor(new URL(request.origin ?? url));
    const agent = proxy ? agentFor(proxy, onUse) : new Agent();
    agents.push(agent);
    return agent.dispatch(request, handler);
  };
  try {
    return (await fetch(url, { ...init, dispatcher: { dispatch } } as UndiciInit)) as unknown as Response;
  } catch (error) {
    // An abort does not end the wait for a tunnel, which would keep the process alive for minutes.
    await Promise.all(agents.map((agent) => agent.destroy()));
    throw error;
  }
}
