// Components for the states around content: notices, refusals, empty lists, loading, and newer data that waits.
import type { ComponentChildren } from "preact";
import type { Failure } from "../ask-server.ts";
import { useMessages } from "../messages/language.ts";
import { type Answer, BehindContext } from "../requests.ts";
import { Button, type Tone } from "./controls.tsx";
import { Icon, type IconName } from "./icon.tsx";
import { Inline } from "./text.tsx";

interface NoticeProps {
  tone: Tone;
  title: string;
  text?: string | null | undefined;
  /** What can be done about it. */
  children?: ComponentChildren;
}

export function Notice({ tone, title, text, children }: NoticeProps) {
  return (
    <div class={`notice tone-${tone}`}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <div>
        <strong>
          <Inline text={title} />
        </strong>
        {text && (
          <p>
            <Inline text={text} />
          </p>
        )}
      </div>
      {children}
    </div>
  );
}

interface RefusedProps extends Pick<NoticeProps, "children"> {
  failure: Failure | null | undefined;
  retry?: (() => void) | undefined;
}

/** Shows a failure. Those between the page and its server are translated, and the store's are quoted as they are. */
export function Refused({ failure, retry, children }: RefusedProps) {
  const t = useMessages();
  if (!failure) return null;
  const worded: Partial<Record<Failure["code"], Omit<Failure, "code">>> = t.failures;
  const { error, remedy } = worded[failure.code] ?? failure;
  return (
    <div role="alert">
      <Notice tone="bad" title={error} text={remedy}>
        {retry && <Button onClick={retry}>{t.common.retry}</Button>}
        {children}
      </Notice>
    </div>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  hint: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, hint, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <p>
        <Inline text={hint} />
      </p>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status" aria-label={useMessages().common.loading}>
      <span />
      <span />
      <span />
    </div>
  );
}

/** An answer's content, or what stands in for it. */
export function Loaded<Data>({ answer, children }: { answer: Answer<Data>; children(data: Data): ComponentChildren }) {
  const { data, failure, reload } = answer;
  if (data === undefined) return failure ? <Refused failure={failure} retry={reload} /> : <Loading />;
  // The banner already says that the server has gone.
  return (
    <BehindContext value={answer.isBehind}>
      {children(data)}
      {failure?.code !== "UNREACHABLE" && (
        <div class="sticky-foot">
          <Refused failure={failure} retry={reload} />
        </div>
      )}
    </BehindContext>
  );
}

/** Says that the store has something newer than what is shown. It takes no room from the rest. */
export function Outdated({ title, onShow }: { title: string; onShow(): void }) {
  const t = useMessages();
  return (
    <div class="sticky-foot" role="status">
      <Notice tone="warn" title={title}>
        <Button onClick={onShow}>{t.common.showNewer}</Button>
      </Notice>
    </div>
  );
}
