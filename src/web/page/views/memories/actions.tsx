// The buttons under an open memory: only the acts that its status and its place allow.
import { useState } from "preact/hooks";
import type { MemoryView } from "../../../../api/memories/memory-view.ts";
import { LIMITS } from "../../../../model/limits.ts";
import type { MemoryPage } from "../../../memory-page.ts";
import type { RequestOf, ResponseOf, RouteName } from "../../../routes.ts";
import { useMessages } from "../../messages/language.ts";
import { Button, Field } from "../../parts/controls.tsx";
import type { IconName } from "../../parts/icon.tsx";
import { Question } from "../../parts/question.tsx";
import { Refused } from "../../parts/states.tsx";
import { Inline } from "../../parts/text.tsx";
import { useAction } from "../../requests.ts";
import { acceptanceOf, rejectionOf, seenOf } from "../../seen.ts";
import { useShortcuts } from "../../shortcuts.ts";

function ForgetQuestion({ memory, onClose }: { memory: MemoryView; onClose(): void }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const [reason, setReason] = useState("");
  const forget = async (): Promise<void> => {
    const request = { ...seenOf(memory), reason: reason.trim() || undefined };
    if (await run("memory/forget", request, () => t.done.forgotten)) onClose();
  };
  const { title } = t.forget;
  const effect = memory.sync_class === "shareable" ? t.forget.sharedEffect : t.forget.effect;
  return (
    <Question {...{ title, effect, isBusy, onClose }} answer={t.act.forget} onAnswer={forget}>
      <Field
        label={t.forget.reason}
        hint={t.forget.reasonHint}
        maxLength={LIMITS.reasonChars}
        value={reason}
        onInput={setReason}
      />
      <Refused failure={failure} />
    </Question>
  );
}

/** The undo of a change is with the history. */
export function Actions({ onEdit, ...page }: MemoryPage & { onEdit(): void }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const [isAsking, setAsking] = useState(false);
  const { memory } = page;
  const { status, freshness, reason, published, pinned, extra } = memory;
  const seen = seenOf(memory);
  const isActive = status === "active";
  // A candidate that only proposes an act on another memory has no words of its own to change.
  const isEditable = (isActive || status === "candidate") && !published && !extra?.proposal;
  useShortcuts(isEditable ? { e: onEdit } : {});

  const button = <Name extends RouteName>(
    act: keyof typeof t.act,
    icon: IconName,
    name: Name,
    request: RequestOf<Name>,
    done: string | ((data: ResponseOf<Name>) => string),
    isPrimary = false,
  ) => (
    <Button
      icon={icon}
      look={isPrimary ? "primary" : undefined}
      disabled={isBusy}
      onClick={() => run(name, request, typeof done === "string" ? () => done : done)}
    >
      {t.act[act]}
    </Button>
  );
  const accept = (act: keyof typeof t.act) =>
    button(act, "check", "inbox/accept", acceptanceOf([page]), t.done.accepted(1), true);
  const reject = (act: keyof typeof t.act) =>
    button(act, "cross", "inbox/reject", rejectionOf([page]), t.done.rejected(1));
  const hasWaitingGuard = isActive && extra?.proposed_guard;
  const noGuard = { ...seen, guard: { commands: [], paths: [] } };
  return (
    <div class="stack">
      <div class="actions">
        {status === "candidate" && !memory.proposed?.outdated && accept("accept")}
        {status === "candidate" && reject("reject")}
        {hasWaitingGuard && accept("acceptGuard")}
        {hasWaitingGuard && reject("rejectGuard")}
        {memory.lapsed && memory.kind === "preference" && !hasWaitingGuard && accept("keepRule")}
        {isActive &&
          isEditable &&
          freshness !== "unanchored" &&
          button("confirm", "check", "memory/confirm", { ...seen, reason }, t.done.confirmed, freshness !== "fresh")}
        {isEditable && (
          <Button icon="edit" onClick={onEdit}>
            {t.act.edit}
          </Button>
        )}
        {isActive &&
          (pinned
            ? button("unpin", "pin", "memory/pin", { ...seen, pin: false }, t.done.unpinned)
            : button("pin", "pin", "memory/pin", { ...seen, pin: true }, t.done.pinned))}
        {isEditable &&
          !memory.personal &&
          (memory.sync_class === "shareable"
            ? button("unshare", "lock", "memory/share", { ...seen, share: false }, t.done.unshared)
            : button("share", "share", "memory/share", { ...seen, share: true }, t.done.shared))}
        {isActive &&
          memory.guard &&
          button("liftGuard", "shield", "memory/edit", noGuard, t.done.lifted(published && memory.id))}
        {isActive && published && button("mute", "dash", "memory/forget", seen, t.done.muted)}
        {isActive && !published && (
          <Button icon="bin" look="danger" onClick={() => setAsking(true)}>
            {t.act.forget}
          </Button>
        )}
        {status === "forgotten" &&
          !memory.purged &&
          page.undoable === null &&
          button(published ? "unmute" : "takeBack", "undo", "memory/undo", seen, t.done.servedAgain)}
      </div>
      {published && (
        <p class="muted">
          <Inline text={t.memory.changeItsFile(published.file)} />
        </p>
      )}
      {isAsking && <ForgetQuestion memory={memory} onClose={() => setAsking(false)} />}
      <Refused failure={failure} />
    </div>
  );
}
