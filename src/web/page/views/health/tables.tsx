// The Health view's two tables: what was captured from each client, and the most used memories.
import type { ComponentChildren } from "preact";
import { useMessages } from "../../messages/language.ts";
import { Badge } from "../../parts/controls.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loaded, Notice } from "../../parts/states.tsx";
import { Count, Time } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import { Title } from "../memories/labels.tsx";

const TALLIES = ["seen", "kept", "excluded", "failed"] as const;
const USES = ["cited", "opened", "injected"] as const;

/** The first cell of a row names it. */
function Table({ columns, rows }: { columns: string[]; rows: ComponentChildren[][] }) {
  return (
    <div class="card table">
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) =>
                column === 0 ? (
                  <th key={column} scope="row">
                    {cell}
                  </th>
                ) : (
                  <td key={column}>{cell}</td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Capture() {
  const t = useMessages();
  const columns = [t.field.agent, t.field.status, ...TALLIES.map((name) => t.capture[name]), t.capture.lastSeen];
  return (
    <Section title={t.capture.title}>
      <Loaded answer={useAnswer("capture", {})}>
        {({ clients, gaps, warnings }) => (
          <>
            {gaps.map(({ message, remedy }) => (
              <Notice key={message} tone="bad" title={message} text={remedy} />
            ))}
            {warnings.map((message) => (
              <Notice key={message} tone="warn" title={message} />
            ))}
            <Table
              columns={columns}
              rows={clients.map((client) => {
                const state = client.problems.length > 0 ? "broken" : client.installed ? "connected" : "off";
                return [
                  client.name,
                  <Badge key="state" tone={({ broken: "bad", connected: "good", off: "plain" } as const)[state]}>
                    {t.capture.state[state]}
                  </Badge>,
                  ...TALLIES.map((name) => <Count key={name} of={client[name]} />),
                  client.last_seen ? <Time key="at" at={client.last_seen} /> : t.capture.never,
                ];
              })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}

export function MostUsed() {
  const t = useMessages();
  return (
    <Section title={t.usage.title}>
      <Loaded answer={useAnswer("usage", {})}>
        {({ most_used }) =>
          most_used.length === 0 ? (
            <p class="muted">{t.usage.none}</p>
          ) : (
            <Table
              columns={[t.field.title, ...USES.map((name) => t.usage[name])]}
              rows={most_used.map((used) => [
                <a key="title" href={hrefOf({ view: "memories", item: used.id })}>
                  <Title of={used.title} />
                </a>,
                ...USES.map((name) => <Count key={name} of={used[name]} />),
              ])}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
