// The hooks through which views talk to the server: `useAnswer` reads and stays current, and `useAction` writes.
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { PagedRoute, RequestOf, ResponseOf, RouteName } from "../routes.ts";
import { ask, type Failure, type Reply } from "./ask-server.ts";
import { extendPause } from "./repeated-clicks.ts";

const POLL_MS = 1500;

interface Live {
  /** Differs whenever the store may have changed. */
  version: number;
  /** How many writes this page has made. */
  writes: number;
  /** Reports a write, in words for the owner. */
  wrote(message: string): void;
}

export const LiveContext = createContext<Live>({ version: 0, writes: 0, wrote: () => {} });

/** Whether what is shown here is about to be replaced by the result of the owner's last act. */
export const BehindContext = createContext(false);

export interface Answer<Data> {
  /** The last answer, which stays on the screen while the next is fetched. */
  data?: Data | undefined;
  failure?: Failure | undefined;
  /** Differs once the owner has asked for something else, or has written. */
  cause: string | undefined;
  /** Whether `data` is from before the latest change of `cause`. */
  isBehind: boolean;
  reload(): void;
}

interface AnswerOptions<Data> {
  /** Asks again shortly, for as long as this holds. */
  pollWhile?(data: Data | undefined): boolean;
  /** Keeps the answer when the store changes, for what is costly or must not shift under the reader. */
  pinned?: boolean;
}

/** `read` is given a stamp, which differs whenever what it has read before may be out of date. */
function useRead<Data>(
  asked: string,
  read: (signal: AbortSignal, stamp: string) => Promise<Reply<Data>>,
  { pollWhile, pinned }: AnswerOptions<Data> = {},
): Answer<Data> {
  const { version, writes } = useContext(LiveContext);
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ asked: string } & Pick<Answer<Data>, "data" | "failure" | "cause">>();
  const cause = pinned ? asked : `${asked} ${writes}`;
  const stamp = `${attempt} ${pinned || version}`;
  const reload = () => setAttempt((count) => count + 1);

  useEffect(() => {
    const controller = new AbortController();
    let timer: number | undefined;
    read(controller.signal, stamp).then((reply) => {
      if (controller.signal.aborted) return;
      // What is on the screen is still worth reading when the server has gone.
      setLast((last) => ({
        asked,
        cause,
        ...reply,
        data: reply.data ?? (last?.asked === asked ? last.data : undefined),
      }));
      if (pollWhile?.(reply.data)) timer = window.setTimeout(reload, POLL_MS);
    });
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [cause, stamp]);

  return { data: last?.data, failure: last?.failure, cause: last?.cause, isBehind: last?.cause !== cause, reload };
}

/** Reads from the server, and again whenever the request or the store changes. */
export const useAnswer = <Name extends RouteName>(
  name: Name,
  request: RequestOf<Name>,
  options?: AnswerOptions<ResponseOf<Name>>,
): Answer<ResponseOf<Name>> => useRead(JSON.stringify(request), (signal) => ask(name, request, signal), options);

export interface Paged<Page> {
  /** Names the request that these pages answer. */
  asked: string;
  pages: Page[];
  /** Asks for the next page. It is not given after the last. */
  more: (() => void) | undefined;
}

/** As `useAnswer`, for a list. Its pages are read one after another, so that a long one holds up no other request. */
export function usePages<Name extends PagedRoute>(
  name: Name,
  request: RequestOf<Name>,
  options?: AnswerOptions<Paged<ResponseOf<Name>>>,
): Answer<Paged<ResponseOf<Name>>> {
  const asked = JSON.stringify(request);
  const [wanted, setWanted] = useState({ asked, count: 1 });
  const count = wanted.asked === asked ? wanted.count : 1;
  const kept = useRef({ as: "", pages: [] as ResponseOf<Name>[] });
  const read = async (signal: AbortSignal, stamp: string): Promise<Reply<Paged<ResponseOf<Name>>>> => {
    const pages = kept.current.as === asked + stamp ? [...kept.current.pages] : [];
    while (pages.length < count && pages.at(-1)?.next !== null) {
      const { data, failure } = await ask(name, { ...request, cursor: pages.at(-1)?.next }, signal);
      if (failure) return { failure };
      pages.push(data);
    }
    kept.current = { as: asked + stamp, pages };
    const more = pages.at(-1)?.next === null ? undefined : () => setWanted({ asked, count: pages.length + 1 });
    return { data: { asked, pages, more } };
  };
  return useRead(`${asked} ${count}`, read, options);
}

interface Action {
  isBusy: boolean;
  failure: Failure | undefined;
  /** Resolves to whether it was done. */
  run<Name extends RouteName>(
    name: Name,
    request: RequestOf<Name>,
    report: (data: ResponseOf<Name>) => string,
  ): Promise<boolean>;
}

/** Writes to the store. A refusal stays with the control that caused it. */
export function useAction(): Action {
  const { wrote } = useContext(LiveContext);
  const [isSent, setSent] = useState(false);
  const isBusy = useContext(BehindContext) || isSent;
  const [failure, setFailure] = useState<Failure>();
  const run: Action["run"] = async (name, request, report) => {
    if (isBusy) return false;
    setSent(true);
    const reply = await ask(name, request);
    extendPause();
    setSent(false);
    setFailure(reply.failure);
    if (reply.data) wrote(report(reply.data));
    return !reply.failure;
  };
  return { isBusy, failure, run };
}
