import { useState } from "preact/hooks";
import { LIMITS } from "../../../../model/limits.ts";
import { MEMORY_ID } from "../../../../model/vocabulary.ts";
import type { OutsideChange } from "../../../../review/changes.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button } from "../../parts/controls.tsx";
import { Facts, Row, Split } from "../../parts/layout.tsx";
import { Empty, Loaded, Notice, Refused } from "../../parts/states.tsx";
import { Count, Inline, Time } from "../../parts/text.tsx";
import { useAnswer } from "../../requests.ts";
import { hrefOf } from "../../route.ts";
import type { Overview, ViewProps } from "../view.ts";
import { ChangePreview } from "./preview.tsx";
import { type Scan, useScan } from "./scan.ts";

const SHOWN_UNAVAILABLE = 5;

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
    <>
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
    </>
  );
}

function ChangeRow({ change, isOpen }: { change: OutsideChange; isOpen: boolean }) {
  const t = useMessages();
  const { change_id, name, reason, captured_at } = change;
  return (
    <Row href={hrefOf({ view: "changes", item: change_id })} isOpen={isOpen}>
      <strong>
        <Inline text={name || change_id} />
      </strong>
      <div class="meta">
        <Badge tone={reason === "edited" ? "warn" : "bad"}>{t.changes.reason[reason]}</Badge>
        {captured_at && <Time at={captured_at} />}
      </div>
    </Row>
  );
}

export function Changes({ route: { item }, overview }: ViewProps) {
  const t = useMessages();
  const answer = useAnswer("changes", { limit: LIMITS.pageMemories });
  const [scan, startScan] = useScan();
  const changes = answer.data?.changes ?? [];
  // A memory's own change may lie past the end of the list.
  const own = useAnswer("changes", { id: item && MEMORY_ID.test(item) ? item : undefined, limit: 1 });
  const known = [...changes, ...(own.data?.changes ?? [])];
  const open = known.find(({ change_id, id }) => change_id === item || id === item) ?? changes[0];
  // What the watcher has captured since the scan is no longer news, even once it has been resolved.
  const [captured] = useState(() => new Set<string>());
  for (const { change_id } of changes) captured.add(change_id);
  const found = scan.changes.filter(({ change_id }) => !captured.has(change_id)).length;
  const list = (
    <>
      <div class="list-head">
        <div class="heading">
          <h1>{t.views.changes}</h1>
          <Button icon="again" disabled={scan.isRunning} onClick={() => startScan(false)}>
            {t.changes.scan}
          </Button>
        </div>
        <p class="muted" role="status">
          {scan.isRunning ? t.changes.scanning(scan.scanned) : t.changes.scanned(scan.scanned)}
        </p>
        {overview && <WatcherState watcher={overview.watcher} />}
        <ScanState scan={scan} found={found} onCapture={() => startScan(true)} />
      </div>
      <Loaded answer={answer}>
        {({ next }) => (
          <>
            <ul>
              {changes.map((change) => (
                <ChangeRow key={change.change_id} change={change} isOpen={change === open} />
              ))}
            </ul>
            {next !== null && <p class="list-foot muted">{t.inbox.moreWait}</p>}
          </>
        )}
      </Loaded>
    </>
  );
  const words = found > 0 ? t.changes.uncaptured : t.changes.none;
  return (
    <Split list={list} item={open && item} closeHref={hrefOf({ view: "changes" })}>
      {open && <ChangePreview key={open.change_id} change_id={open.change_id} />}
      {!open && answer.data && !scan.isRunning && !scan.failure && <Empty icon="shield" {...words} />}
    </Split>
  );
}
