import { combinable } from "../combine.ts";
import { type Detector, quote, staleHere } from "../detector.ts";
import { yieldOften } from "../yield-often.ts";

export const duplicates: Detector = {
  name: "duplicates",
  async *find(context) {
    const { snapshot, unclaimed } = context;
    const staleDocs = await staleHere(context);
    const items = unclaimed.filter(({ doc }) => !staleDocs.has(doc));
    for await (const group of yieldOften(await snapshot.alike(items, "meaning"))) {
      const subjects = group.length > 1 ? combinable(snapshot.subjects(group)) : [];
      const [kept, ...others] = subjects.map(({ memory }) => quote(memory));
      if (others.length > 0)
        yield { op: "merge", subjects, rationale: `${kept} is said again by ${others.join(" and ")}.` };
    }
  },
};
