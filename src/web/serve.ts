import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { StoreLocation } from "../api/locate.ts";
import type { Store } from "../api/store.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { Access } from "./access.ts";
import { createApp } from "./app.ts";
import { type Bounds, Workload } from "./bounds.ts";
import { jobsAt } from "./command-job.ts";
import { ReviewGateway } from "./review-gateway.ts";

const LOOPBACK = "127.0.0.1";

const BOUNDS: Bounds = {
  requestBytes: LIMITS.uiRequestBytes,
  saveBytes: LIMITS.uiSaveBytes,
  requestMs: LIMITS.uiRequestMs,
  requests: LIMITS.uiRequests,
  previewMs: LIMITS.uiPreviewMs,
};

interface PageOptions {
  /** Where the store was found. */
  location: StoreLocation;
  /** The default is any free one. */
  port?: number | undefined;
  /** Capture outside changes as they are made. */
  watch?: boolean | undefined;
  bounds?: Partial<Bounds>;
}

interface PageServer {
  /** A link that signs one browser in. The link before it stops working. */
  newLink(): string;
  /** Cancels what has not been committed, and gives up all that it holds. The store stays open. */
  close(): Promise<void>;
}

async function listen(port: number, { requestMs }: Bounds): Promise<Server> {
  const server = createServer({ requestTimeout: 2 * requestMs, connectionsCheckingInterval: requestMs });
  await once(server.listen(port, LOOPBACK), "listening").catch((cause) => {
    const remedy = "Choose another with --port, or leave that out to take a free one.";
    throw new KedgeError("IO_FAILED", `Port ${port} cannot be used (${cause.code}).`, remedy, { cause });
  });
  return server;
}

/** Serves the owner's page on loopback. */
export async function servePage(store: Store, options: PageOptions): Promise<PageServer> {
  const bounds = { ...BOUNDS, ...options.bounds };
  const held: (() => unknown)[] = [await store.claimPage()];
  const close = async (): Promise<void> => {
    for (const release of held.splice(0).reverse()) await release();
  };
  try {
    const review = store.review();
    held.push(() => review.revoke());
    const watcher = options.watch ? await review.watch() : undefined;
    const gateway = new ReviewGateway(review, bounds.previewMs);
    const server = await listen(options.port ?? 0, bounds);
    const access = new Access(new URL(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}`));
    const workload = new Workload(bounds);
    const jobs = jobsAt(options.location);
    const app = createApp({ access, bounds, workload, store, jobs, gateway, watcher });
    server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    held.push(async () => {
      const closed = once(server.close(), "close");
      workload.cancel();
      server.closeAllConnections();
      await Promise.all([closed, ...Object.values(jobs).map((job) => job.stop())]);
    });
    return { newLink: () => access.newLink(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
