// The Repository view: the false lines of its instruction files, and the state of the memories that it publishes.
import type { InstructionFinding } from "../../../api/instructions.ts";
import type { PublishedStatus } from "../../../api/published/status.ts";
import { useCheck } from "../checks.ts";
import { useMessages } from "../messages/language.ts";
import { Badge, Button } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { Facts, Section, Sheet } from "../parts/layout.tsx";
import { Loaded, Loading, Notice, Refused } from "../parts/states.tsx";
import { Inline, Prose } from "../parts/text.tsx";
import { useAnswer } from "../requests.ts";
import { hrefOf } from "../route.ts";

function FalseLine({ file, line, text, reason, corrected, broken_by }: InstructionFinding) {
  const { instructions: t } = useMessages();
  return (
    <li class="stack">
      <code>
        {file}:{line}
      </code>
      <Facts
        rows={[
          [t.says, corrected ? <Difference before={text} after={corrected} side="before" /> : <Prose text={text} />],
          [t.now, <Prose key="now" text={reason} />],
          [t.corrected, corrected && <Difference before={text} after={corrected} side="after" isWhole />],
          [t.since, broken_by && `${broken_by.date} · ${broken_by.commit.slice(0, 8)} · ${broken_by.subject}`],
        ]}
      />
    </li>
  );
}

function Instructions() {
  const t = useMessages();
  const { isRunning, result, refusal, runAgain } = useCheck("instructions");
  const button = (
    <Button icon="again" disabled={isRunning} onClick={runAgain}>
      {isRunning ? t.doctor.running : t.doctor.again}
    </Button>
  );
  const lines = new Set(result?.instructions.map(({ file, line }) => `${file}:${line}`)).size;
  return (
    <Section title={t.instructions.title} aside={button}>
      <Refused failure={refusal} />
      {isRunning && !result && <Loading />}
      {result?.files.length === 0 && <p class="muted">{t.instructions.noFiles}</p>}
      {result && result.files.length > 0 && (
        <Notice
          tone={lines > 0 ? "warn" : "good"}
          title={t.instructions.found(lines, result.files.length)}
          text={lines > 0 ? t.instructions.remedy : null}
        />
      )}
      {result?.unchecked.map(({ message, remedy }) => (
        <Notice key={message} tone="plain" title={message} text={remedy} />
      ))}
      {lines > 0 && (
        <ul class="card">
          {result?.instructions.map((finding, index) => (
            <FalseLine key={index} {...finding} />
          ))}
        </ul>
      )}
    </Section>
  );
}

function Published({ branch, reason, memories, rules, muted, problems, proposed }: PublishedStatus) {
  const { published: t } = useMessages();
  return (
    <>
      {branch ? (
        <p>
          <a href={hrefOf({ view: "memories", query: { only: "published", status: "all" } })}>
            {t.served(memories, rules, muted, branch)}
          </a>
        </p>
      ) : (
        <Notice tone="warn" title={t.noBranch} text={reason} />
      )}
      {problems.map(({ file, line, severity, message, remedy }, index) => (
        <Notice
          key={index}
          tone={severity === "unusable" ? "bad" : "warn"}
          title={`${file}:${line}: ${message}`}
          text={remedy}
        />
      ))}
      {proposed.length > 0 && (
        <ul class="card">
          <li class="muted">{t.proposed}</li>
          {proposed.map(({ file, change, branch }) => (
            <li key={`${branch} ${file}`} class="anchor">
              <code>{file}</code>
              <span class="meta">
                {branch ? t.onBranch(branch) : t.uncommitted}
                <Badge tone={change === "deleted" ? "warn" : "info"}>{t.change[change]}</Badge>
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function Repository() {
  const t = useMessages();
  const none = (
    <p class="muted">
      <Inline text={t.published.none} />
    </p>
  );
  return (
    <Sheet title={t.views.repository} intro={t.repositoryIntro}>
      <Section title={t.published.title}>
        <Loaded answer={useAnswer("published", {})}>
          {({ published }) => (published ? <Published {...published} /> : none)}
        </Loaded>
      </Section>
      <Instructions />
    </Sheet>
  );
}
