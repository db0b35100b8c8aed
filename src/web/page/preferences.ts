import { useState } from "preact/hooks";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** Kept in a cookie because the port changes from run to run, and local storage belongs to one port. */
export function usePreference<Value extends string>(
  name: string,
  values: readonly Value[],
  fallback: Value,
): [Value, (value: Value) => void] {
  const pairOf = (value: Value): string => `kedge-${name}=${value}`;
  const [chosen, setChosen] = useState(
    () => values.find((value) => document.cookie.split("; ").includes(pairOf(value))) ?? fallback,
  );
  const choose = (value: Value): void => {
    // biome-ignore lint/suspicious/noDocumentCookie: the first paint needs the value, and cookieStore is asynchronous.
    document.cookie = `${pairOf(value)}; Max-Age=${YEAR_SECONDS}; Path=/; SameSite=Strict`;
    setChosen(value);
  };
  return [chosen, choose];
}
