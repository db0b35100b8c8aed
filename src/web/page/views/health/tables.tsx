// The Health view's two tables: what was captured from each client, and the most used memories.
import type { ComponentChildren } from "preact";
import type { ShownStatus } from "../../../routes.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge } from "../../parts/controls.tsx";
import { Section } from "../../parts/layout.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Count, Time } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import { Title } from "../memories/labels.tsx";

const TALLIES = ["seen", "kept", "excluded", "failed"] as const;
const STATE_TONES = { broken: "bad", connected: "good", off: "plain" } as const;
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

export function Capture({ clients, capture }: ShownStatus) {
  const t = useMessages();
  const columns = [t.field.agent, t.field.status, ...TALLIES.map((name) => t.capture[name]), t.capture.lastSeen];
  const rows = clients.map(({ name, problems, installed }) => {
    const state = problems.length > 0 ? "broken" : installed ? "connected" : "off";
    const tally = capture.find(({ agent }) => agent === name);
    return [
      name,
      <Badge key="state" tone={STATE_TONES[state]}>
        {t.capture.state[state]}
      </Badge>,
      ...TALLIES.map((column) => <Count key={column} of={tally?.[column] ?? 0} />),
      tally?.last_seen ? <Time key="at" at={tally.last_seen} /> : t.capture.never,
    ];
  });
  return (
    <Section title={t.capture.title}>
      <Table columns={columns} rows={rows} />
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
