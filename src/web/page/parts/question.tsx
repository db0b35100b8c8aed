import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useMessages } from "../messages/language.ts";
import { Button } from "./controls.tsx";

interface QuestionProps {
  title: string;
  effect: string;
  /** The words on the button that goes ahead. */
  answer: string;
  isBusy: boolean;
  onAnswer(): void;
  onClose(): void;
  children?: ComponentChildren;
}

/** Asks before an act. It is open for as long as it is rendered. */
export function Question({ title, effect, answer, isBusy, onAnswer, onClose, children }: QuestionProps) {
  const t = useMessages();
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onAnswer();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form class="form" onSubmit={submit}>
        <div class="stack">
          <h2 id={titleId}>{title}</h2>
          <p class="muted">{effect}</p>
        </div>
        {children}
        <div class="actions">
          <Button onClick={() => dialog.current?.close()}>{t.act.cancel}</Button>
          <Button look="primary" disabled={isBusy}>
            {answer}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
