import { useEffect, useState } from "preact/hooks";
import type { Diagnosis } from "../../../../api/upkeep/doctor.ts";
import type { Check } from "../../../../doctor/checks.ts";
import type { Problem } from "../../../../model/errors.ts";
import { useLanguage, useMessages } from "../../messages/language.ts";
import { Button, type Tone } from "../../parts/controls.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loading, Notice, Refused } from "../../parts/states.tsx";
import { useAnswer } from "../../requests.ts";

const SHOWN_FINDINGS = 3;

const toneOf = ({ ok, skipped, level }: Check): Tone =>
  skipped ? "plain" : ok ? "good" : level === "error" ? "bad" : "warn";

function Report({ state, checks, problems }: Diagnosis & { problems: Problem[] }) {
  const t = useMessages();
  const failed = checks.filter(({ ok }) => !ok);
  const known = new Set(failed.flatMap(({ findings }) => findings.map(({ message }) => message)));
  const others = problems.filter(({ message }) => !known.has(message));
  const errors = failed.filter(({ level }) => level === "error").length;
  const needsAttention = state === "READY" && errors + others.length > 0;
  return (
    <>
      <Notice
        tone={state !== "READY" ? "bad" : failed.length + others.length > 0 ? "warn" : "good"}
        title={needsAttention ? t.doctor.needsAttention : t.doctor.state[state]}
        text={t.doctor.summary(checks.length, errors, failed.length - errors)}
      />
      {others.map(({ message, remedy }) => (
        <Notice key={message} tone="bad" title={message} text={remedy} />
      ))}
      {failed.flatMap((check) =>
        check.findings
          .slice(0, SHOWN_FINDINGS)
          .map(({ message, remedy }) => <Notice key={message} tone={toneOf(check)} title={message} text={remedy} />),
      )}
      <details>
        <summary class="muted">{t.doctor.everyCheck}</summary>
        <ul class="card checks">
          {checks.map((check) => (
            <li key={check.id} class={`tone-${toneOf(check)}`}>
              <Icon name={check.skipped ? "dash" : check.ok ? "check" : "alert"} />
              {check.explanation}
              <code>{check.id}</code>
            </li>
          ))}
        </ul>
      </details>
    </>
  );
}

/** Runs a command when it is first rendered, and gives no verdict from before that. */
function useCheck<Name extends "doctor" | "status">(name: Name) {
  const [again, setAgain] = useState(true);
  const answer = useAnswer(name, { again }, { pinned: true, pollWhile: (job) => job?.running === true });
  useEffect(() => setAgain(!answer.data), [answer.data]);
  return answer;
}

export function Doctor({ onAgain }: { onAgain(): void }) {
  const t = useMessages();
  const language = useLanguage();
  const doctor = useCheck("doctor");
  const status = useCheck("status");
  const running = [doctor, status].some(({ data, failure }) => !failure && data?.running !== false);
  const finished_at = !running && doctor.data?.finished_at;
  const refusal = doctor.failure ?? doctor.data?.refusal ?? status.failure ?? status.data?.refusal;
  const diagnosis = doctor.data?.result;
  const aside = (
    <div class="meta">
      {finished_at && (
        <time dateTime={finished_at}>{t.doctor.checkedAt(new Date(finished_at).toLocaleString(language))}</time>
      )}
      <Button icon="again" disabled={running} onClick={onAgain}>
        {running ? t.doctor.running : t.doctor.again}
      </Button>
    </div>
  );
  return (
    <Section title={t.doctor.title} aside={aside}>
      <Refused failure={refusal} />
      {running ? <Loading /> : diagnosis && <Report {...diagnosis} problems={status.data?.result?.problems ?? []} />}
    </Section>
  );
}
