import { useEffect, useMemo, useState } from "preact/hooks";
import { useAnswer } from "./requests.ts";

/** The store's overview, and a version that moves whenever the views should read again. */
export function useLive() {
  const [nudges, setNudges] = useState(0);
  const [writes, setWrites] = useState(0);
  const [report, setReport] = useState<{ message: string }>();
  const [version, setVersion] = useState({ seen: "", moves: 0 });
  const overview = useAnswer("overview", {}, { pollWhile: () => true });
  const { data, reload } = overview;
  const nudge = (): void => {
    setNudges((count) => count + 1);
    reload();
  };

  const seen = data ? `${data.seq} ${data.changes}` : version.seen;
  // The first answer is no news: the views have only just read.
  if (seen !== version.seen) setVersion({ seen, moves: version.moves + (version.seen ? 1 : 0) });

  // Freshness follows the code, which may have changed while the owner was in their editor.
  useEffect(() => {
    addEventListener("focus", nudge);
    return () => removeEventListener("focus", nudge);
  }, []);

  const live = useMemo(() => {
    const wrote = (message: string): void => {
      if (message) setReport({ message });
      setWrites((count) => count + 1);
      nudge();
    };
    return { version: version.moves + nudges, writes, wrote };
  }, [version.moves, nudges, writes]);
  return { overview, live, report };
}
