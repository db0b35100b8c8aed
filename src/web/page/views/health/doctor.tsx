import type { Diagnosis } from "../../../../api/doctor.ts";
import type { Check } from "../../../../doctor/checks.ts";
import { useMessages } from "../../messages/language.ts";
import { Button, type Tone } from "../../parts/controls.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loaded, Loading, Notice, Refused } from "../../parts/states.tsx";
import { Time } from "../../parts/text.tsx";
import { useAction, useAnswer } from "../../requests.ts";

const SHOWN_FINDINGS = 3;

const toneOf = ({ ok, skipped, level }: Check): Tone =>
  skipped ? "plain" : ok ? "good" : level === "error" ? "bad" : "warn";

function Report({ state, checks }: Diagnosis) {
  const t = useMessages();
  const failed = checks.filter(({ ok }) => !ok);
  const errors = failed.filter(({ level }) => level === "error").length;
  return (
    <>
      <Notice
        tone={state !== "READY" ? "bad" : errors > 0 ? "warn" : "good"}
        title={t.doctor.state[state]}
        text={t.doctor.summary(checks.length, errors, failed.length - errors)}
      />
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

export function Doctor() {
  const t = useMessages();
  const answer = useAnswer("doctor", {}, { pollWhile: (job) => job?.running === true });
  const { run, isBusy, failure } = useAction();
  const { running = true, finished_at } = answer.data ?? {};
  const again = (
    <div class="meta">
      {finished_at && <Time at={finished_at} />}
      <Button icon="again" disabled={isBusy || running} onClick={() => run("doctor", { again: true }, () => "")}>
        {running ? t.doctor.running : t.doctor.again}
      </Button>
    </div>
  );
  return (
    <Section title={t.doctor.title} aside={again}>
      <Refused failure={failure} />
      <Loaded answer={answer}>
        {({ result, refusal }) =>
          result ? <Report {...result} /> : refusal ? <Refused failure={refusal} /> : <Loading />
        }
      </Loaded>
    </Section>
  );
}
