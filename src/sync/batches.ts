import type { Change } from "../model/hub/messages.ts";
import { LIMITS } from "../model/limits.ts";

/** Half the request limit, which leaves room for the change that takes a batch past this size. */
const BATCH_BYTES = LIMITS.hubRequestBytes / 2;

/** Cuts changes into what one request may hold. It reads no further than the batch that it gives. */
export function* batchesOf<Item>(items: Iterable<Item>, changeOf: (item: Item) => Change): Generator<Item[]> {
  let [batch, bytes]: [Item[], number] = [[], 0];
  for (const item of items) {
    batch.push(item);
    bytes += Buffer.byteLength(JSON.stringify(changeOf(item)));
    if (batch.length < LIMITS.hubBatch && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
