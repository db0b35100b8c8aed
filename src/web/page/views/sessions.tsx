// The Sessions view: lists recent sessions, and shows what was injected into each and why.
import { useRef } from "preact/hooks";
import type { Injection, SessionPage, SessionReport } from "../../../api/reports/sessions.ts";
import { MEMORY_ID } from "../../../model/vocabulary.ts";
import { useMessages } from "../messages/language.ts";
import { Badge } from "../parts/controls.tsx";
import { Sheet, Split, useStillUnderPointer } from "../parts/layout.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Prose, Time } from "../parts/text.tsx";
import { type Answer, type Paged, useAnswer, usePages } from "../requests.ts";
import { hrefOf } from "../route.ts";
import { MemoryLink, StatusBadge } from "./memories/labels.tsx";
import type { ViewProps } from "./view.ts";

type SessionId = Pick<SessionReport, "agent" | "session">;

/** An injection adds no row to the ledger, so nothing else would show one that is new. */
const POLLED = { pollWhile: () => true };

const hrefOfSession = ({ agent, session }: SessionId): string =>
  hrefOf({ view: "sessions", item: agent, query: { session } });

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

function Injected({ injection: { id, memory, told, words, in_context } }: { injection: Injection }) {
  const t = useMessages();
  return (
    <li class="stack">
      <Prose text={told.text} />
      {told.as !== "line" && <p class="muted">{t.sessions.noLine[told.as]}</p>}
      <div class="meta">
        {MEMORY_ID.test(id) ? <MemoryLink id={id} /> : t.sessions.fromProject}
        {words.length > 0 && (
          <span>
            {t.sessions.words} <mark>{words.join(", ")}</mark>
          </span>
        )}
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

function OpenSession({ agent, session }: SessionId) {
  const t = useMessages();
  return (
    <Loaded answer={useAnswer("session", { agent, session }, POLLED)}>
      {({ report }) => (report ? <Session report={report} /> : <p class="muted">{t.sessions.gone}</p>)}
    </Loaded>
  );
}

function SessionRows({ answer, open }: { answer: Answer<Paged<SessionPage>>; open: SessionId | undefined }) {
  const t = useMessages();
  const rowOf = (summary: SessionPage["sessions"][number]) => ({
    key: hrefOfSession(summary),
    content: (
      <>
        <strong>{[summary.agent, summary.branch].filter(Boolean).join(" · ")}</strong>
        <div class="meta">
          <span>{t.sessions.injected(summary.injected)}</span>
          <Time at={summary.last_seen} />
          <code class="far">{summary.session.slice(0, 8)}</code>
        </div>
      </>
    ),
  });
  return (
    <Loaded answer={useStillUnderPointer(answer)}>
      {({ pages, more }) => (
        <Rows
          rows={pages.flatMap(({ sessions }) => sessions.map(rowOf))}
          openKey={open && hrefOfSession(open)}
          hrefOf={(href) => href}
          more={more}
        />
      )}
    </Loaded>
  );
}

export function Sessions({ route: { item, query } }: ViewProps) {
  const t = useMessages();
  const answer = usePages("sessions", {}, POLLED);
  // The latest session at first, which stays open when a later one begins.
  const first = useRef<SessionId>(undefined);
  first.current ??= answer.data?.pages[0]?.sessions[0];
  const open = item ? { agent: item, session: query?.session ?? "" } : first.current;
  if (answer.data && !open) {
    return (
      <Sheet title={t.views.sessions} intro={t.sessions.intro}>
        <Empty icon="terminal" {...t.sessions.none} />
      </Sheet>
    );
  }
  const list = (
    <>
      <div class="list-head">
        <h1>{t.views.sessions}</h1>
        <p class="muted">{t.sessions.intro}</p>
      </div>
      <SessionRows answer={answer} open={open} />
    </>
  );
  return (
    <Split list={list} item={item && open && hrefOfSession(open)} closeHref={hrefOf({ view: "sessions" })}>
      {open && <OpenSession {...open} />}
    </Split>
  );
}
