import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";

export interface Served {
  /** The route's name. A path could hold anything that a caller typed. */
  route: string;
  status: number;
  ms: number;
  project?: string | undefined;
  member?: string | undefined;
  code?: string | undefined;
  cause?: string | undefined;
}

/** What an operator sees of a hub: one JSON line for each event, and Prometheus metrics. Neither holds memory text. */
export class Observer {
  readonly registry = new Registry();
  readonly #write: (line: string) => void;
  readonly #requests = new Histogram({
    name: "kedge_hub_request_seconds",
    help: "Time to answer a request.",
    labelNames: ["route", "status"],
    registers: [this.registry],
  });
  readonly #changes = new Counter({
    name: "kedge_hub_changes_total",
    help: "Changes to memories that were sent, by what came of them.",
    labelNames: ["outcome"],
    registers: [this.registry],
  });

  constructor(write: (line: string) => void) {
    this.#write = write;
    collectDefaultMetrics({ register: this.registry });
  }

  log(event: string, fields: object = {}, level = "info"): void {
    this.#write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
  }

  served(request: Served): void {
    const { route, status, ms } = request;
    this.#requests.observe({ route, status }, ms / 1000);
    this.log("request", { ...request, ms: Math.round(ms) }, status >= 500 ? "error" : "info");
  }

  changed(results: { outcome: string }[]): void {
    for (const { outcome } of results) this.#changes.inc({ outcome });
  }
}
