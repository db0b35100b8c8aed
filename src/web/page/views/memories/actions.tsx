import { useId, useRef, useState } from "preact/hooks";
import type { MemoryView } from "../../../../api/views.ts";
import { LIMITS } from "../../../../model/limits.ts";
import { useMessages } from "../../messages/language.ts";
import { Button, Field } from "../../parts/controls.tsx";
import { Refused } from "../../parts/states.tsx";
import { useAction } from "../../requests.ts";
import { useShortcuts } from "../../shortcuts.ts";

function Forget({ id }: { id: string }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [reason, setReason] = useState("");
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const request = { id, reason: reason.trim() || undefined };
    if (await run("memory/forget", request, () => t.done.forgotten)) dialog.current?.close();
  };
  return (
    <>
      <Button icon="bin" look="danger" onClick={() => dialog.current?.showModal()}>
        {t.act.forget}
      </Button>
      <dialog ref={dialog} aria-labelledby={titleId}>
        <form class="form" onSubmit={submit}>
          <div class="stack">
            <h2 id={titleId}>{t.forget.title}</h2>
            <p class="muted">{t.forget.effect}</p>
          </div>
          <Field
            label={t.forget.reason}
            hint={t.forget.reasonHint}
            maxLength={LIMITS.reasonChars}
            value={reason}
            onInput={setReason}
          />
          <Refused failure={failure} />
          <div class="actions">
            <Button onClick={() => dialog.current?.close()}>{t.act.cancel}</Button>
            <Button look="primary" disabled={isBusy}>
              {t.act.forget}
            </Button>
          </div>
        </form>
      </dialog>
    </>
  );
}

/** Only what the memory's status allows. Undo is with the history. */
export function Actions({ memory, onEdit }: { memory: MemoryView; onEdit(): void }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const { id, status, freshness } = memory;
  const isLive = status === "active" || status === "candidate";
  useShortcuts(isLive ? { e: onEdit } : {});
  if (!isLive) return null;

  const share = memory.sync_class === "private";
  const isInDoubt = freshness !== "fresh" && freshness !== "unanchored";
  return (
    <div class="stack">
      <div class="actions">
        {status === "candidate" && (
          <Button
            icon="check"
            look="primary"
            disabled={isBusy}
            onClick={() => run("inbox/accept", { ids: [id] }, () => t.done.accepted(1))}
          >
            {t.act.accept}
          </Button>
        )}
        {status === "active" && freshness !== "unanchored" && (
          <Button
            icon="check"
            look={isInDoubt ? "primary" : undefined}
            disabled={isBusy}
            onClick={() => run("memory/confirm", { id }, () => t.done.confirmed)}
          >
            {t.act.confirm}
          </Button>
        )}
        <Button icon="edit" onClick={onEdit}>
          {t.act.edit}
        </Button>
        <Button
          icon={share ? "share" : "lock"}
          disabled={isBusy}
          onClick={() => run("memory/share", { id, share }, () => (share ? t.done.shared : t.done.unshared))}
        >
          {share ? t.act.share : t.act.unshare}
        </Button>
        <Forget id={id} />
      </div>
      <Refused failure={failure} />
    </div>
  );
}
