import { useContext, useRef, useState } from "preact/hooks";
import type { RequestOf, ResponseOf, RouteName } from "../routes.ts";
import { ask, type Failure } from "./ask-server.ts";
import { extendPause } from "./repeated-clicks.ts";
import { BehindContext, LiveContext } from "./requests.ts";

/** Sends a decision on the rows with these keys. */
export type Send = <Name extends RouteName>(
  keys: string[],
  name: Name,
  request: RequestOf<Name>,
  report: (data: ResponseOf<Name>) => string,
) => void;

/** Sends a list's decisions in the order that they were made. One that is on its way holds up only its own rows. */
export function useDecisionQueue() {
  const { wrote } = useContext(LiveContext);
  const last = useRef(Promise.resolve());
  const [sent, setSent] = useState<string[]>([]);
  /** By the place of the button that was refused. */
  const [failures, setFailures] = useState<Record<string, Failure>>({});
  // Until the list has been read again, it shows these rows as they were before the decision.
  const [answered] = useState(() => new Set<string>());
  if (!useContext(BehindContext)) answered.clear();

  const dismiss = (): void => setFailures({});
  const sendFrom =
    (place: string): Send =>
    (keys, name, request, report) => {
      // Only a new decision clears a refusal, since one that was already queued would hide it unread.
      dismiss();
      setSent((all) => [...all, ...keys]);
      last.current = last.current.then(async () => {
        const reply = await ask(name, request);
        extendPause();
        setSent((all) => all.filter((key) => !keys.includes(key)));
        if (reply.failure) return setFailures((all) => ({ ...all, [place]: reply.failure }));
        for (const key of keys) answered.add(key);
        wrote(report(reply.data));
      });
    };
  return { sendFrom, failures, dismiss, isBusy: (key: string): boolean => sent.includes(key) || answered.has(key) };
}
