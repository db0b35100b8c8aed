import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";

export const LOOPBACK = "127.0.0.1";

/** Longer than a load balancer keeps an idle connection, so that it never sends down one that is just closing. */
const KEEP_ALIVE_MS = 65_000;

interface Listener {
  url: string;
  /** Takes no more connections, and lets the requests in progress finish. */
  close(): Promise<void>;
}

export async function listen(app: Hono, host: string, port: number): Promise<Listener> {
  const server = createServer(
    { requestTimeout: LIMITS.hubRequestMs, keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, host), "listening").catch((cause) => {
    const message = `Port ${port} on ${host} cannot be used (${cause.code}).`;
    throw new KedgeError("IO_FAILED", message, "Choose another with --port or --host.", { cause });
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const forceClose = setTimeout(() => server.closeAllConnections(), LIMITS.hubRequestMs);
      await once(server.close(), "close");
      clearTimeout(forceClose);
    },
  };
}
