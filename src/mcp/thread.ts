// The entry of the thread that `ToolThread` starts.
import { PassThrough, Writable } from "node:stream";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { closeToPrompt } from "../recall/semantic/close-to-prompt.ts";
import { serveTools } from "./serve.ts";
import type { FromThread, ThreadData, ToThread } from "./tool-thread.ts";

const port = parentPort as MessagePort;
const { args, busy } = workerData as ThreadData;
const send = (message: FromThread): void => port.postMessage(message);

// The SDK drops the replies in hand when its input ends, which would leave a write done but unacknowledged.
// So it never sees the end: the thread stops by itself once nothing is left to do.
const input = new PassThrough();
const output = new Writable({
  decodeStrings: false,
  write(line, _, done) {
    send(line);
    done();
  },
});

function whileBusy<Result>(work: () => Promise<Result>): Promise<Result> {
  Atomics.add(busy, 0, 1);
  return work().finally(() => Atomics.sub(busy, 0, 1));
}

if (args) serveTools(args, process.env, { input, output, whileBusy });
port.on("message", async (message: ToThread) => {
  if (message === null) port.unref();
  else if (typeof message === "string") input.write(message);
  // `status` finds a broken model by itself.
  else send({ id: message.id, close: await closeToPrompt(message.query).catch(() => undefined) });
});
