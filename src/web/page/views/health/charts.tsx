// The Health view's two SVG charts: activity by day, and the share of memories at each freshness.
import type { Activity, FreshnessReport } from "../../../../api/reports/figures.ts";
import { FRESHNESSES } from "../../../../model/vocabulary.ts";
import { useLanguage, useMessages } from "../../messages/language.ts";
import type { Tone } from "../../parts/controls.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Count } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import { FRESHNESS_TONES } from "../memories/labels.tsx";

const SERIES = ["created", "changed", "injected"] as const;
const SERIES_TONES: Record<(typeof SERIES)[number], Tone> = { created: "good", changed: "warn", injected: "info" };

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function Key({ tone, name }: { tone: Tone; name: string }) {
  return (
    <span class="key">
      <span class={`swatch tone-${tone}`} />
      {name}
    </span>
  );
}

function Bars({ days }: Activity) {
  const t = useMessages();
  const language = useLanguage();
  const dayName = (date = ""): string =>
    new Date(`${date}T12:00`).toLocaleDateString(language, { month: "short", day: "numeric" });
  const most = Math.max(1, ...days.map((day) => sum(SERIES.map((name) => day[name]))));
  return (
    <figure class="card stack">
      <figcaption class="meta">
        {SERIES.map((name) => (
          <Key
            key={name}
            tone={SERIES_TONES[name]}
            name={`${t.activity[name]} ${sum(days.map((day) => day[name])).toLocaleString(language)}`}
          />
        ))}
        <span class="far">{t.activity.peak(most)}</span>
      </figcaption>
      <svg
        class="bars"
        viewBox={`0 0 ${days.length} 1`}
        preserveAspectRatio="none"
        role="img"
        aria-label={t.activity.title}
      >
        {days.map((day, index) => (
          <g key={day.date}>
            <title>{[dayName(day.date), ...SERIES.map((name) => `${t.activity[name]} ${day[name]}`)].join("\n")}</title>
            {SERIES.map((name, place) => {
              const top = sum(SERIES.slice(0, place + 1).map((below) => day[below])) / most;
              return (
                <rect
                  key={name}
                  class={`swatch tone-${SERIES_TONES[name]}`}
                  x={index + 0.15}
                  width={0.7}
                  y={1 - top}
                  height={day[name] / most}
                />
              );
            })}
          </g>
        ))}
      </svg>
      <div class="meta axis">
        <span>{dayName(days[0]?.date)}</span>
        <span>{dayName(days.at(-1)?.date)}</span>
      </div>
    </figure>
  );
}

export function ActivityChart() {
  const t = useMessages();
  const answer = useAnswer("activity", { utc_offset_minutes: -new Date().getTimezoneOffset() });
  return (
    <Section title={t.activity.title}>
      <Loaded answer={answer}>{({ days }) => <Bars days={days} />}</Loaded>
    </Section>
  );
}

function Shares({ counts, complete }: FreshnessReport) {
  const t = useMessages();
  const values = FRESHNESSES.map((name) => counts[name]);
  const total = Math.max(sum(values), 1);
  return (
    <div class="card stack">
      <svg class="share" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        {FRESHNESSES.map((name, place) => (
          <rect
            key={name}
            class={`swatch tone-${FRESHNESS_TONES[name]}`}
            x={sum(values.slice(0, place)) / total}
            width={counts[name] / total}
            height={1}
          />
        ))}
      </svg>
      <dl class="shares">
        {FRESHNESSES.flatMap((freshness) => [
          <dt key={freshness}>
            <Key tone={FRESHNESS_TONES[freshness]} name={t.freshness[freshness]} />
          </dt>,
          <dd key={`${freshness}=`}>
            <a href={hrefOf({ view: "memories", query: { freshness } })}>
              <Count of={counts[freshness]} />
            </a>
          </dd>,
        ])}
      </dl>
      {!complete && <p class="meta">{t.health.stillJudging}</p>}
    </div>
  );
}

export function FreshnessChart() {
  const t = useMessages();
  const answer = useAnswer("freshness", {}, { pollWhile: (data) => data?.complete === false });
  return (
    <Section title={t.field.freshness}>
      <Loaded answer={answer}>{(data) => <Shares {...data} />}</Loaded>
    </Section>
  );
}
