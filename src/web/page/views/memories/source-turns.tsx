import { useState } from "preact/hooks";
import { useMessages } from "../../messages/language.ts";
import { Loaded } from "../../parts/states.tsx";
import { Time } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";

interface Source {
  id: string;
  from: number;
  to: number;
}

function Turns(source: Source) {
  const t = useMessages();
  return (
    <Loaded answer={useAnswer("transcript", source, { pinned: true })}>
      {({ turns }) => (
        <div class="stack">
          {turns.map(({ turn_seq, role, ts, content }) => (
            <div key={turn_seq} class="quoted">
              <div class="meta">
                <strong>{t.history.role[role]}</strong>
                <Time at={ts} />
              </div>
              <div class="prose">{content}</div>
            </div>
          ))}
        </div>
      )}
    </Loaded>
  );
}

/** The turns are read, and decrypted, only when the owner asks for them. */
export function SourceTurns(source: Source) {
  const t = useMessages();
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="muted">{t.history.turns(source.to - source.from + 1, source.id)}</summary>
      {isOpen && <Turns {...source} />}
    </details>
  );
}
