// The Sessions view: lists recent sessions, and shows what was injected into each and why.
import type { Injection, SessionReport } from "../../../api/reports/sessions.ts";
import { useMessages } from "../messages/language.ts";
import { Badge } from "../parts/controls.tsx";
import { Row, Sheet, Split, useStillUnderPointer } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Inline, Time } from "../parts/text.tsx";
import { type Answer, useAnswer } from "../requests.ts";
import { hrefOf } from "../route.ts";
import { StatusBadge } from "./memories/labels.tsx";
import type { ViewProps } from "./view.ts";

const keyOf = ({ agent, session }: SessionReport): string => encodeURIComponent(`${agent}:${session}`);

/** Runs of injections that had one cause. */
function occasionsOf(injections: Injection[]): [Injection, ...Injection[]][] {
  const occasions: [Injection, ...Injection[]][] = [];
  const causeOf = ({ why, file, subagent, at }: Injection): string => [why, file, subagent, at.slice(0, 16)].join();
  for (const injection of injections) {
    const last = occasions.at(-1);
    if (last && causeOf(last[0]) === causeOf(injection)) last.push(injection);
    else occasions.push([injection]);
  }
  return occasions;
}

function Injected({ injection: { id, memory, told, in_context } }: { injection: Injection }) {
  const t = useMessages();
  return (
    <li class="stack">
      {told.text && (
        <div class="prose">
          <Inline text={told.text} />
        </div>
      )}
      {told.as !== "line" && <p class="muted">{t.sessions.noLine[told.as]}</p>}
      <div class="meta">
        {memory ? <a href={hrefOf({ view: "memories", item: id })}>{id}</a> : <code>{id}</code>}
        <span>{memory ? t.kind[memory.kind] : t.sessions.fromProject}</span>
        {memory?.is_revised && <Badge tone="warn">{t.sessions.revised}</Badge>}
        {memory && memory.status !== "active" && <StatusBadge status={memory.status} />}
        {!in_context && told.as !== "purged" && <Badge>{t.sessions.outOfContext}</Badge>}
      </div>
    </li>
  );
}

function Session({ report }: { report: SessionReport }) {
  const t = useMessages();
  return (
    <article>
      <header class="stack">
        <div class="meta">
          <code>{report.session}</code>
          <Time at={report.last_seen} />
        </div>
        <h2 class="title">{t.sessions.told(report.agent)}</h2>
      </header>
      {report.injections.length === 0 && <p class="muted">{t.sessions.toldNothing}</p>}
      <ol class="timeline">
        {occasionsOf(report.injections).map((injections, index) => {
          const [{ why, file, subagent, at }] = injections;
          return (
            <li key={index} class="stack">
              <div class="meta">
                <strong>{t.sessions.why[why]}</strong>
                {file && <code>{file}</code>}
                {subagent && <span>{t.sessions.subagent(subagent)}</span>}
                <Time at={at} />
              </div>
              <ul class="card">
                {injections.map((injection) => (
                  <Injected key={injection.id} injection={injection} />
                ))}
              </ul>
            </li>
          );
        })}
      </ol>
    </article>
  );
}

function SessionRows({
  answer,
  openKey,
}: {
  answer: Answer<{ sessions: SessionReport[] }>;
  openKey: string | undefined;
}) {
  const t = useMessages();
  return (
    <Loaded answer={useStillUnderPointer(answer)}>
      {({ sessions }) => (
        <ul>
          {sessions.map((report) => (
            <Row
              key={keyOf(report)}
              href={hrefOf({ view: "sessions", item: keyOf(report) })}
              isOpen={keyOf(report) === openKey}
            >
              <strong>{[report.agent, report.branch].filter(Boolean).join(" · ")}</strong>
              <div class="meta">
                <span>{t.sessions.injected(report.injections.length)}</span>
                <Time at={report.last_seen} />
                <code class="far">{report.session.slice(0, 8)}</code>
              </div>
            </Row>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function Sessions({ route: { item } }: ViewProps) {
  const t = useMessages();
  // An injection adds no row to the ledger, so nothing else would show one that is new.
  const answer = useAnswer("sessions", {}, { pollWhile: () => true });
  const sessions = answer.data?.sessions ?? [];
  const open = sessions.find((report) => keyOf(report) === item) ?? sessions[0];
  const list = (
    <>
      <div class="list-head">
        <h1>{t.views.sessions}</h1>
        <p class="muted">{t.sessions.intro}</p>
      </div>
      <SessionRows answer={answer} openKey={open && keyOf(open)} />
    </>
  );
  if (answer.data && !open) {
    return (
      <Sheet title={t.views.sessions} intro={t.sessions.intro}>
        <Empty icon="terminal" {...t.sessions.none} />
      </Sheet>
    );
  }
  return (
    <Split list={list} item={item} closeHref={hrefOf({ view: "sessions" })}>
      {open && <Session report={open} />}
    </Split>
  );
}
