import { useContext } from "preact/hooks";
import { useCheck } from "../../checks.ts";
import { useMessages } from "../../messages/language.ts";
import { Section, Sheet } from "../../parts/layout.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Count } from "../../parts/text.tsx";
import { LiveContext, useAnswer } from "../../requests.ts";
import { ActivityChart, FreshnessChart } from "./charts.tsx";
import { Doctor } from "./doctor.tsx";
import { Capture, MostUsed } from "./tables.tsx";

interface FiguresProps<Name extends string> {
  labels: Record<Name, string>;
  /** Until these are known the cards keep their places. */
  values: Record<NoInfer<Name>, number> | undefined;
}

function Figures<Name extends string>({ labels, values }: FiguresProps<Name>) {
  return (
    <dl class="figures">
      {(Object.keys(labels) as Name[]).map((name) => (
        <div key={name} class="card">
          <dt>{labels[name]}</dt>
          <dd>{values ? <Count of={values[name]} /> : "…"}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Health() {
  const t = useMessages();
  const { wrote } = useContext(LiveContext);
  const doctor = useCheck("doctor");
  const status = useCheck("status");
  const readAllAgain = (): void => {
    doctor.runAgain();
    status.runAgain();
    wrote("");
  };
  const week = status.result?.week;
  return (
    <Sheet title={t.views.health} intro={t.health.intro}>
      <Section title={t.week.title} aside={week && <span class="meta">{t.week.sessions(week.sessions)}</span>}>
        <Figures labels={t.week.figures} values={week} />
      </Section>
      <Doctor {...{ doctor, status }} onAgain={readAllAgain} />
      <Section title={t.health.store}>
        <Loaded answer={useAnswer("overview", { rescan: true })}>
          {({ counts: { active, candidate }, waiting_guards, changes, seq }) => (
            <Figures
              labels={t.health.figures}
              values={{ active, candidate: candidate + waiting_guards, changes, seq }}
            />
          )}
        </Loaded>
      </Section>
      <div class="columns">
        <ActivityChart />
        <FreshnessChart />
      </div>
      {status.result && <Capture {...status.result} />}
      <MostUsed />
    </Sheet>
  );
}
