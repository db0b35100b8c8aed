// The form that edits a memory. It keeps unsaved drafts, and warns if the memory changes meanwhile.
import { useEffect, useRef, useState } from "preact/hooks";
import type { MemoryView } from "../../../../api/memories/memory-view.ts";
import { LIMITS } from "../../../../model/limits.ts";
import type { Kind } from "../../../../model/vocabulary.ts";
import type { RequestOf } from "../../../routes.ts";
import { useMessages } from "../../messages/language.ts";
import { Button, Field, Select } from "../../parts/controls.tsx";
import { Notice, Refused } from "../../parts/states.tsx";
import { useAction } from "../../requests.ts";
import { seenOf } from "../../seen.ts";
import { Differences } from "./history.tsx";

interface Fields {
  title: string;
  body: string;
  kind: Kind;
  tags: string;
}

interface Draft {
  /** The revision that the owner began from. */
  base: MemoryView;
  fields: Fields;
}

/** Unsaved edits by memory, so that looking at another one loses nothing. */
const drafts = new Map<string, Draft>();

export const hasDraft = (id: string): boolean => drafts.has(id);

addEventListener("beforeunload", (event) => {
  if (drafts.size > 0) event.preventDefault();
});

function fieldsOf({ title, body, kind, tags }: MemoryView): Fields {
  return { title, body, kind, tags: tags.join(", ") };
}

/** Only what was touched, so that a title taken from the first sentence goes on following it. */
function editOf({ base, fields }: Draft): Partial<RequestOf<"memory/edit">> {
  const before = fieldsOf(base);
  const edit = { ...fields, tags: fields.tags.split(/[,，]/).flatMap((tag) => tag.trim() || []) };
  const isTouched = (name: keyof Fields): boolean => fields[name] !== before[name];
  return Object.fromEntries(Object.entries(edit).filter(([name]) => isTouched(name as keyof Fields)));
}

export function Editor({ memory, onClose }: { memory: MemoryView; onClose(): void }) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const { id } = memory;
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState(drafts.get(id) ?? { base: memory, fields: fieldsOf(memory) });
  const edit = editOf(draft);
  const isChanged = Object.keys(edit).length > 0;
  const isOvertaken = memory.hash !== draft.base.hash && !isBusy;
  useEffect(() => form.current?.querySelector("textarea")?.focus(), []);

  const bind = <Name extends keyof Fields>(name: Name) => ({
    label: t.field[name],
    value: draft.fields[name],
    onInput(value: Fields[Name]): void {
      const next = { ...draft, fields: { ...draft.fields, [name]: value } };
      drafts.set(id, next);
      setDraft(next);
    },
  });
  const close = (): void => {
    drafts.delete(id);
    onClose();
  };
  const save = async (over: MemoryView): Promise<void> => {
    if (await run("memory/edit", { ...edit, ...seenOf(over) }, ({ redacted }) => t.done.saved(redacted))) close();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (isChanged) save(draft.base);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.current?.requestSubmit();
    if (event.key === "Escape" && !isChanged) close();
  };

  const kind = bind("kind");
  return (
    <form ref={form} class="form" aria-label={t.act.edit} onSubmit={submit} onKeyDown={onKeyDown}>
      <Field {...bind("title")} required maxLength={LIMITS.titleChars} />
      <Field {...bind("body")} required rows={7} />
      <div class="columns">
        <Field {...bind("tags")} hint={t.editor.tagsHint} />
        <div class="field">
          <span>{kind.label}</span>
          <Select label={kind.label} value={kind.value} options={t.kind} onChange={kind.onInput} />
        </div>
      </div>
      {isOvertaken && (
        <>
          <Differences from={draft.base} to={memory} />
          <Notice tone="warn" title={t.editor.overtaken} text={t.editor.overtakenHint}>
            <Button disabled={!isChanged} onClick={() => save(memory)}>
              {t.editor.saveAnyway}
            </Button>
          </Notice>
        </>
      )}
      <div class="actions">
        <Button look="primary" disabled={isBusy || !isChanged || isOvertaken}>
          {t.act.save}
        </Button>
        <Button onClick={close}>{t.act.cancel}</Button>
      </div>
      {!isOvertaken && <Refused failure={failure} />}
    </form>
  );
}
