import { unlessSystemError } from "../../model/errors.ts";
import { groupBy } from "../../model/group-by.ts";
import { oneLine, plural, shorten, visible } from "../../model/text.ts";
import type { StoreEngine } from "../../store/index.ts";

const MOST_NAMED = 3;

/** Tells the user, once, which rules the team has added, changed, retired or broken. For use inside a read. */
export function takePublishedNews(engine: StoreEngine): string[] {
  const news = Object.entries(unlessSystemError(() => engine.catalog.published.takeNews()) ?? {});
  const { broken, ...others } = Object.fromEntries(
    [...groupBy(news, ([, change]) => change)].map(([change, files]) => {
      const names = files.map(([path]) => shorten(oneLine(visible(engine.redact(path).text)), 80));
      return [change, names.length > MOST_NAMED ? plural(names.length, "rule") : names.join(", ")];
    }),
  );
  const parts = Object.entries(others).map((part) => part.join(" "));
  return [
    ...(parts.length > 0 ? [`Kedge: the team's published rules have changed: ${parts.join("; ")}.`] : []),
    ...(broken ? [`Kedge can no longer read the team's ${broken}, and leaves that out. To see why: kedge check`] : []),
  ];
}
