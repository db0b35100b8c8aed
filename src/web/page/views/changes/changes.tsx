// The Outside changes view: scans for files changed outside Kedge, and lists those that wait for a decision.
import { useEffect, useState } from "preact/hooks";
import { MEMORY_ID } from "../../../../model/vocabulary.ts";
import type { OutsideChange } from "../../../../review/outside-changes.ts";
import type { Resolved } from "../../../../review/resolve.ts";
import { type KeptRow, useKeptRows } from "../../held.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button } from "../../parts/controls.tsx";
import { Facts, Split } from "../../parts/layout.tsx";
import { Question } from "../../parts/question.tsx";
import { Rows } from "../../parts/rows.tsx";
import { Empty, Loaded, Notice, Refused } from "../../parts/states.tsx";
import { Count, Inline, Time } from "../../parts/text.tsx";
import { useAction, useAnswer, usePages } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import type { Overview, ViewProps } from "../view.ts";
import { ChangePreview } from "./preview.tsx";
import { type Scan, useScan } from "./scan.ts";

const SHOWN_UNAVAILABLE = 5;

type Decided = Pick<Resolved, "change_id" | "outcome">;
type KeptChange = KeptRow<OutsideChange, Decided>;

/** A file that is saved again is a new change, but stays the same row. */
const keyOf = ({ id, change_id }: OutsideChange): string => id ?? change_id;

const waitingIn = ({ latest, outcome }: KeptChange): OutsideChange | undefined =>
  latest?.change_id === outcome?.change_id ? undefined : latest;

const hrefOfChange = (item?: string): string => hrefOf({ view: "changes", item });

function WatcherState({ watcher }: Pick<Overview, "watcher">) {
  const t = useMessages();
  if (!watcher) {
    return (
      <p class="meta">
        <span>
          <Inline text={t.watcher.off} />
        </span>
      </p>
    );
  }
  return (
    <details class="watcher">
      <summary>{t.watcher.mode[watcher.mode]}</summary>
      <Facts
        rows={[
          [t.watcher.why, watcher.fallback_reason],
          [t.watcher.scans, <Count key="scans" of={watcher.scans} />],
          [t.watcher.incomplete, <Count key="incomplete" of={watcher.incomplete_pages} />],
          [t.watcher.unavailable, <Count key="unavailable" of={watcher.unavailable.length} />],
          [t.watcher.error, watcher.error],
        ]}
      />
    </details>
  );
}

function ScanState({ scan, found, onCapture }: { scan: Scan; found: number; onCapture(): void }) {
  const t = useMessages();
  return (
    <div class="sticky-foot stack">
      <Refused failure={scan.failure} />
      {found > 0 && !scan.isRunning && (
        <Notice tone="warn" title={t.changes.found(found)}>
          <Button look="primary" onClick={onCapture}>
            {t.changes.capture}
          </Button>
        </Notice>
      )}
      {scan.unavailable.slice(0, SHOWN_UNAVAILABLE).map(({ path, reason }) => (
        <Notice key={path} tone="warn" title={path} text={reason} />
      ))}
    </div>
  );
}

function ChangeRow({ row }: { row: KeptChange }) {
  const t = useMessages();
  const waiting = waitingIn(row);
  const { change_id, name, reason, captured_at } = waiting ?? row.shown;
  return (
    <>
      <strong>
        <Inline text={name || change_id} />
      </strong>
      <div class="meta">
        {waiting ? (
          <Badge tone={reason === "edited" ? "warn" : "bad"}>{t.changes.reason[reason]}</Badge>
        ) : (
          <Badge>{t.changes.outcome[row.outcome?.outcome ?? "gone"]}</Badge>
        )}
        {captured_at && <Time at={captured_at} />}
      </div>
    </>
  );
}

function RestoreAll({ onRestored, onClose }: { onRestored(changes: OutsideChange[]): void; onClose(): void }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const restore = () =>
    run("changes/restore", {}, ({ restored, left }) => {
      onRestored(restored);
      onClose();
      return t.changes.restoreAll.done(restored.length, left.length);
    });
  const { title, effect } = t.changes.restoreAll;
  return (
    <Question {...{ title, effect, isBusy, onClose }} answer={t.changes.restore} onAnswer={restore}>
      <Refused failure={failure} />
    </Question>
  );
}

export function Changes({ route: { item }, overview }: ViewProps) {
  const t = useMessages();
  const answer = usePages("changes", {});
  const [scan, startScan] = useScan();
  // The owner's own scan also looks again at the open change.
  const [looks, setLooks] = useState(0);
  const [isAsking, setAsking] = useState(false);
  // A memory's own change may lie past the end of the list.
  const own = useAnswer("changes", { id: item && MEMORY_ID.test(item) ? item : undefined, limit: 1 });
  const { rows, update } = useKeptRows<OutsideChange, Decided>(
    [...(answer.data?.pages ?? []), answer.data && own.data].flatMap((page) => page?.changes ?? []),
    keyOf,
    !answer.data || answer.data.more !== undefined,
  );
  const open = item ? rows.find(({ key }) => key === item) : rows[0];
  const waiting = open && waitingIn(open);
  const next = rows.find(waitingIn);
  // What the watcher has captured since the scan is no longer news, even once it has been resolved.
  const [captured] = useState(() => new Set<string>());
  for (const { latest } of rows) if (latest) captured.add(latest.change_id);
  const found = scan.changes.filter(({ change_id }) => !captured.has(change_id)).length;
  // The server notices a file that changes after this view's scan.
  useEffect(() => {
    if (overview && overview.changes > rows.filter(waitingIn).length + found && !scan.isRunning) startScan(false);
  }, [overview?.changes]);
  const lookAgain = (): void => {
    startScan(false);
    setLooks(looks + 1);
  };
  const onRestored = (changes: OutsideChange[]): void => {
    for (const change of changes) {
      const outcome = { change_id: change.change_id, outcome: "restored" } as const;
      update(
        rows.filter(({ key }) => key === keyOf(change)),
        { outcome },
      );
    }
    startScan(false);
  };

  const personal = overview?.personal_changes ?? 0;
  const words = found > 0 ? t.changes.uncaptured : personal > 0 ? t.changes.onlyPersonal : t.changes.none;
  const list = (
    <>
      <div class="list-head">
        <h1>{t.views.changes}</h1>
        <div class="actions">
          <Button icon="again" disabled={scan.isRunning} onClick={lookAgain}>
            {t.changes.scan}
          </Button>
          <Button icon="undo" disabled={!next && found === 0} onClick={() => setAsking(true)}>
            {t.changes.restoreAll.button}
          </Button>
        </div>
        <p class="meta" role="status">
          {scan.isRunning ? t.changes.scanning(scan.scanned) : t.changes.scanned(scan.scanned)}
        </p>
        {overview && <WatcherState watcher={overview.watcher} />}
        {personal > 0 && <Notice tone="warn" title={t.changes.personal(personal)} text={t.changes.onlyPersonal.hint} />}
      </div>
      <Loaded answer={answer}>
        {({ more }) => (
          <Rows
            rows={rows.map((row) => ({ key: row.key, content: <ChangeRow row={row} /> }))}
            openKey={open?.key}
            hrefOf={hrefOfChange}
            more={more}
          />
        )}
      </Loaded>
      <ScanState scan={scan} found={found} onCapture={() => startScan(true)} />
    </>
  );
  const isKnown = answer.data && own.data && !scan.isRunning && !scan.failure;
  // The owner opens the next change, so that a second click cannot decide it.
  const settled = next ? (
    <Empty
      icon="check"
      title={open?.outcome ? t.done.resolved[open.outcome.outcome] : t.changes.outcome.gone}
      hint={t.changes.othersWait}
    >
      <a href={hrefOfChange(next.key)}>{t.changes.next}</a>
    </Empty>
  ) : (
    <Empty icon="shield" {...words} />
  );
  return (
    <>
      <Split list={list} item={open && item} closeHref={hrefOfChange()}>
        {waiting ? (
          <ChangePreview
            key={waiting.change_id + looks}
            change_id={waiting.change_id}
            onResolved={(outcome) => update([open], { outcome: { change_id: waiting.change_id, outcome } })}
          />
        ) : (
          (open || isKnown) && settled
        )}
      </Split>
      {isAsking && <RestoreAll onRestored={onRestored} onClose={() => setAsking(false)} />}
    </>
  );
}
