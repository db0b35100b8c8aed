// A member with no store: the real client and the real checks of the log, and only a digest of what it has pulled.
import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { checkPage } from "../../dist/sync/check-page.js";
import { HubClient } from "../../dist/sync/client.js";

const PASSING = ["HUB_UNREACHABLE", "HUB_FAILED"];

export class Machine {
  marks = { position: 0, peaks: [] };
  /** The seq that the hub gave each memory of this machine's. */
  acknowledged = new Map();
  retries = 0;
  #pulled = createHash("sha256");
  #clients;
  #publicKey;
  #knownSize = 0;

  constructor(urls, token) {
    this.#clients = urls.map((url) => new HubClient({ url, project: "shop", token }));
  }

  async push(changes) {
    for (const { id, outcome, version } of (await this.#call("changes", { changes })).results) {
      if (outcome !== "published" && outcome !== "unchanged") throw new Error(`${id} was ${outcome}.`);
      this.acknowledged.set(id, version);
      this.#knownSize = Math.max(this.#knownSize, version);
    }
  }

  /** Returns whether the log has more. */
  async pullPage() {
    const page = await this.#call("log", { after: this.marks.position });
    this.#publicKey ??= page.public_key;
    const { rows, ...marks } = checkPage(page, this.marks, { publicKey: this.#publicKey, knownSize: this.#knownSize });
    for (const { entry } of rows) this.#pulled.update(`${entry.seq} ${entry.id}\n`);
    this.marks = marks;
    this.#knownSize = page.log_size;
    return marks.position < page.log_size;
  }

  get digest() {
    return this.#pulled.copy().digest("hex");
  }

  /** As a load balancer would, it tries the other replica after a failure. */
  async #call(route, input) {
    for (const giveUpAt = Date.now() + 120_000; ; this.retries++) {
      try {
        return await this.#clients[0].call(route, input);
      } catch (error) {
        if (!PASSING.includes(error.code) || Date.now() > giveUpAt) throw error;
        this.#clients.reverse();
        await setTimeout(250);
      }
    }
  }
}
