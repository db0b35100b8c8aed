import type { Diagnosis } from "../../../../api/upkeep/doctor.ts";
import type { Check } from "../../../../doctor/checks.ts";
import type { ShownStatus } from "../../../routes.ts";
import type { RunningCheck } from "../../checks.ts";
import { useLanguage, useMessages } from "../../messages/language.ts";
import { Button, type Tone } from "../../parts/controls.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loading, Notice, Refused } from "../../parts/states.tsx";

const SHOWN_FINDINGS = 3;

const toneOf = ({ ok, skipped, level }: Check): Tone =>
  skipped ? "plain" : ok ? "good" : level === "error" ? "bad" : "warn";

function Report({ diagnosis, status }: { diagnosis: Diagnosis; status: ShownStatus | null }) {
  const t = useMessages();
  const { state } = diagnosis;
  const { client_checks = [], problems = [], warnings = [] } = status ?? {};
  const checks = [...diagnosis.checks, ...client_checks];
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
      <div class="card findings">
        {others.map(({ message, remedy }) => (
          <Notice key={message} tone="bad" title={message} text={remedy} />
        ))}
        {failed.flatMap((check) =>
          check.findings
            .slice(0, SHOWN_FINDINGS)
            .map(({ message, remedy }) => <Notice key={message} tone={toneOf(check)} title={message} text={remedy} />),
        )}
        {warnings.map((message) => (
          <Notice key={message} tone="warn" title={message} />
        ))}
      </div>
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

interface DoctorProps {
  doctor: RunningCheck<"doctor">;
  status: RunningCheck<"status">;
  onAgain(): void;
}

export function Doctor({ doctor, status, onAgain }: DoctorProps) {
  const t = useMessages();
  const language = useLanguage();
  const running = doctor.isRunning || status.isRunning;
  const finished_at = !running && doctor.finished_at;
  const refusal = doctor.refusal ?? status.refusal;
  const diagnosis = doctor.result;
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
      {running ? <Loading /> : diagnosis && <Report diagnosis={diagnosis} status={status.result} />}
    </Section>
  );
}
