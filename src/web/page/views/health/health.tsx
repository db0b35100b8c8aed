import { useMessages } from "../../messages/language.ts";
import { Sheet } from "../../parts/layout.tsx";
import { Count } from "../../parts/text.tsx";
import type { Overview, ViewProps } from "../view.ts";
import { ActivityChart, FreshnessChart } from "./charts.tsx";
import { Doctor } from "./doctor.tsx";
import { Capture, MostUsed } from "./tables.tsx";

function Figures({ overview: { counts, changes, seq } }: { overview: Overview }) {
  const t = useMessages();
  const figures = { active: counts.active, candidates: counts.candidate, changes, rows: seq };
  return (
    <dl class="figures">
      {(Object.keys(figures) as (keyof typeof figures)[]).map((name) => (
        <div key={name} class="card">
          <dt>{t.health.figures[name]}</dt>
          <dd>
            <Count of={figures[name]} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Health({ overview }: ViewProps) {
  const t = useMessages();
  return (
    <Sheet title={t.views.health} intro={t.health.intro}>
      {overview && <Figures overview={overview} />}
      <div class="columns">
        <ActivityChart />
        <FreshnessChart />
      </div>
      <Doctor />
      <Capture />
      <MostUsed />
    </Sheet>
  );
}
