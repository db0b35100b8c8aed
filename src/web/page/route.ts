import { useEffect, useState } from "preact/hooks";

/** `#/view/item?query`. It lives in the fragment, so the browser's history works and the server needs one page. */
export interface Route {
  view: string;
  item?: string | undefined;
  query?: Record<string, string> | undefined;
}

function readRoute(): Route {
  const [path = "", search] = location.hash.slice(2).split("?");
  const [view = "", item] = path.split("/");
  return { view, item: item || undefined, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function hrefOf({ view, item, query = {} }: Route): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${view}${item ? `/${item}` : ""}${search && `?${search}`}`;
}

/** Closes the open item, which belongs to the old list. It leaves no entry in the history. */
export function changeQuery(name: string, value: string, item?: string): void {
  const { view, query } = readRoute();
  location.replace(hrefOf({ view, item, query: { ...query, [name]: value } }));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = () => setRoute(readRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
