import { useContext, useEffect, useState } from "preact/hooks";
import type { ResponseOf } from "../../../routes.ts";
import { ask, type Failure } from "../../ask-server.ts";
import { LiveContext } from "../../requests.ts";

export interface Scan extends Pick<ResponseOf<"changes/scan">, "changes" | "scanned" | "unavailable"> {
  isRunning: boolean;
  failure?: Failure | undefined;
}

const NOTHING_YET: Scan = { changes: [], scanned: 0, unavailable: [], isRunning: true };

/** Looks at every file when the view opens, a page at a time. Only the owner's press moves any of them. */
export function useScan(): [Scan, (capture: boolean) => void] {
  const { wrote } = useContext(LiveContext);
  const [order, setOrder] = useState({ capture: false });
  const [scan, setScan] = useState(NOTHING_YET);

  useEffect(() => {
    const controller = new AbortController();
    const scanFrom = async (seen: Scan, cursor?: string): Promise<void> => {
      setScan(seen);
      const { data, failure } = await ask("changes/scan", { ...order, cursor }, controller.signal);
      if (controller.signal.aborted) return;
      if (!data) return setScan({ ...seen, failure, isRunning: false });
      const all = {
        changes: [...seen.changes, ...data.changes.filter(({ status }) => status === "found")],
        scanned: seen.scanned + data.scanned,
        unavailable: [...seen.unavailable, ...data.unavailable],
        isRunning: data.next !== null,
      };
      if (order.capture && data.changes.length > 0) wrote("");
      return data.next ? scanFrom(all, data.next) : setScan(all);
    };
    scanFrom(NOTHING_YET);
    return () => controller.abort();
  }, [order]);

  return [scan, (capture) => setOrder({ capture })];
}
