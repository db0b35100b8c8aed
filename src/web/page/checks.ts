import { useEffect, useRef, useState } from "preact/hooks";
import type { ResponseOf } from "../routes.ts";
import type { Failure } from "./ask-server.ts";
import { useAnswer } from "./requests.ts";

type CheckName = "doctor" | "status" | "instructions";

export interface RunningCheck<Name extends CheckName> {
  isRunning: boolean;
  /** The last result of a run that began on this view. It stays while the next is made. */
  result: ResponseOf<Name>["result"];
  refusal: Failure | null | undefined;
  finished_at: string | null | undefined;
  runAgain(): void;
}

/** Runs a command when the view opens, and when the owner returns to the window, who may have mended something. */
export function useCheck<Name extends CheckName>(name: Name): RunningCheck<Name> {
  const [again, setAgain] = useState(true);
  const answer = useAnswer(name, { again }, { pinned: true, pollWhile: (job) => job?.running === true });
  const { data, failure } = answer;
  useEffect(() => {
    if (data && !answer.isBehind) setAgain(false);
  }, [data]);
  const runAgain = (): void => {
    setAgain(true);
    answer.reload();
  };
  useEffect(() => {
    addEventListener("focus", runAgain);
    return () => removeEventListener("focus", runAgain);
  }, []);
  const result = useRef<ResponseOf<Name>["result"]>(null);
  if (data?.running === false) result.current = data.result;
  return {
    isRunning: !failure && (again || data?.running !== false),
    result: result.current,
    refusal: failure ?? data?.refusal,
    finished_at: data?.finished_at,
    runAgain,
  };
}
