import { useContext, useEffect, useState } from "preact/hooks";
import { useMessages } from "../../messages/language.ts";
import { Sheet } from "../../parts/layout.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Count } from "../../parts/text.tsx";
import { LiveContext, useAnswer } from "../../requests.ts";
import type { Overview } from "../view.ts";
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

export function Health() {
  const t = useMessages();
  const { wrote } = useContext(LiveContext);
  const [checks, setChecks] = useState(0);
  const checkAgain = () => setChecks((count) => count + 1);
  // The owner may have been away to mend something.
  useEffect(() => {
    addEventListener("focus", checkAgain);
    return () => removeEventListener("focus", checkAgain);
  }, []);
  const readAllAgain = (): void => {
    checkAgain();
    wrote("");
  };
  const answer = useAnswer("overview", { rescan: true });
  return (
    <Sheet title={t.views.health} intro={t.health.intro}>
      <Loaded answer={answer}>{(overview) => <Figures overview={overview} />}</Loaded>
      <div class="columns">
        <ActivityChart />
        <FreshnessChart />
      </div>
      <Doctor key={checks} onAgain={readAllAgain} />
      <Capture />
      <MostUsed />
    </Sheet>
  );
}
