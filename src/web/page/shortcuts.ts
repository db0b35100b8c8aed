import { useLayoutEffect } from "preact/hooks";

const TYPING = "input:not([type=checkbox]), textarea, select, dialog[open] *";

/** Single keys, for when nothing is being typed. They listen before the paint, so a key works once its button shows. */
export function useShortcuts(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof Element && event.target.matches(TYPING)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
