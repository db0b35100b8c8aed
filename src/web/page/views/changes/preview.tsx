// Shows what one outside change did, and lets the owner adopt its fields, restore a revision or erase the file.
import { useState } from "preact/hooks";
import type { Choice } from "../../../../model/schemas/review.ts";
import { ADOPTABLE_FIELDS, type AdoptableField } from "../../../../model/vocabulary.ts";
import type { FieldDifference } from "../../../../review/differences.ts";
import type { ResponseOf } from "../../../routes.ts";
import { useMessages } from "../../messages/language.ts";
import { Badge, Button } from "../../parts/controls.tsx";
import { Difference } from "../../parts/difference.tsx";
import { Section } from "../../parts/layout.tsx";
import { Question } from "../../parts/question.tsx";
import { Loaded, Notice, Refused } from "../../parts/states.tsx";
import { Inline, Prose, Time } from "../../parts/text.tsx";
import { useAction, useAnswer } from "../../requests.ts";
import { MemoryLink } from "../memories/labels.tsx";

type Preview = ResponseOf<"change/preview">;

interface ChoiceProps {
  preview: Preview;
  disabled: boolean;
  onChoose(choice: Choice): void;
}

interface ComparedProps {
  difference: FieldDifference;
  isChosen: boolean;
  onToggle(): void;
}

function Compared({ difference, isChosen, onToggle }: ComparedProps) {
  const t = useMessages();
  const { field, before, after, adoptable, truncated } = difference;
  return (
    <div class="compared">
      <header>
        <label class="choice">
          <input type="checkbox" checked={isChosen} disabled={!adoptable} onChange={onToggle} />
          {t.field[field]}
        </label>
        {truncated && <span class="muted">{t.changes.excerpt}</span>}
      </header>
      <div class="pair">
        {(["before", "after"] as const).map((side) => (
          <div key={side}>
            <h3>{t.changes[side]}</h3>
            <Difference before={before} after={after} side={side} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Unadoptable({ preview: { not_adoptable, change } }: { preview: Preview }) {
  const t = useMessages();
  const isContent = (field: string): boolean => field === "*" || ADOPTABLE_FIELDS.some((one) => one === field);
  const fixed = not_adoptable.flatMap(({ field }) => (isContent(field) ? [] : field));
  const reasons = new Set(not_adoptable.flatMap(({ field, reason }) => (isContent(field) ? reason : [])));
  return (
    <>
      {[...reasons].map((reason) => (
        <Notice
          key={reason}
          tone="plain"
          title={t.changes.cannotAdopt}
          text={change.reason === "deleted" ? t.changes.gone : reason}
        />
      ))}
      {fixed.length > 0 && (
        <Notice tone="warn" title={t.changes.fixedFields} text={fixed.map((field) => `\`${field}\``).join(" ")} />
      )}
    </>
  );
}

/** Nothing is ticked at first, because the owner must approve each field that is adopted. */
function Adoption({ preview, disabled, onChoose }: ChoiceProps) {
  const t = useMessages();
  const { differences, not_adoptable, implied_title, new_kind } = preview;
  const [adopt, setAdopt] = useState<AdoptableField[]>([]);
  const toggle = (field: AdoptableField) =>
    setAdopt(adopt.includes(field) ? adopt.filter((one) => one !== field) : [...adopt, field]);
  const isReady = new_kind ? adopt.includes("body") : adopt.length > 0;
  return (
    <Section title={t.changes.whatChanged}>
      {differences.map((difference) => (
        <Compared
          key={difference.field}
          difference={difference}
          isChosen={adopt.includes(difference.field)}
          onToggle={() => toggle(difference.field)}
        />
      ))}
      {differences.length + not_adoptable.length === 0 && <p class="muted">{t.changes.sameWords}</p>}
      {preview.rule_parts.length > 0 && <p class="muted">{preview.rule_parts.join(" ")}</p>}
      <Unadoptable preview={preview} />
      {implied_title && adopt.includes("body") && !adopt.includes("title") && (
        <p class="muted">{t.changes.impliedTitle(implied_title)}</p>
      )}
      <div class="actions">
        {differences.some(({ adoptable }) => adoptable) && (
          <Button icon="check" look="primary" disabled={disabled || !isReady} onClick={() => onChoose({ adopt })}>
            {new_kind ? t.changes.adoptAs(t.kind[new_kind]) : t.changes.adopt}
          </Button>
        )}
        {preview.discardable && (
          <Button icon="bin" look="danger" disabled={disabled} onClick={() => onChoose({ discard: true })}>
            {t.changes.discard}
          </Button>
        )}
      </div>
    </Section>
  );
}

function Restoration({ preview: { restore_candidates }, disabled, onChoose }: ChoiceProps) {
  const t = useMessages();
  return (
    <Section title={t.changes.revisions}>
      {restore_candidates.length === 0 && <Notice tone="bad" {...t.changes.noRevision} />}
      {restore_candidates.map(({ revision, seq, at, is_head, body }) => (
        <div key={revision} class="card revision">
          <div class="stack">
            <div class="meta">
              <Badge tone={is_head ? "good" : "plain"}>{is_head ? t.changes.head : t.changes.earlier}</Badge>
              {at && <Time at={at} />}
              <span>{t.history.row(seq)}</span>
            </div>
            <Prose text={body} />
          </div>
          <Button icon="undo" disabled={disabled} onClick={() => onChoose({ restore: revision })}>
            {t.changes.restore}
          </Button>
        </div>
      ))}
    </Section>
  );
}

interface DecisionProps {
  preview: Preview;
  onLookAgain(): void;
  onResolved(outcome: ResponseOf<"change/resolve">["outcome"]): void;
}

function Decision({ preview, onLookAgain, onResolved }: DecisionProps) {
  const t = useMessages();
  const { run, isBusy, failure } = useAction();
  const { change, nonce, conflict, redacted } = preview;
  const [asked, setAsked] = useState<Choice>();
  const resolve = async (choice: Choice): Promise<void> => {
    await run("change/resolve", { ...choice, nonce }, ({ outcome }) => {
      onResolved(outcome);
      return t.done.resolved[outcome];
    });
    setAsked(undefined);
  };
  const choices = {
    preview,
    disabled: isBusy || !!failure || !!conflict,
    // A file that holds a secret is erased, whatever is decided.
    onChoose: (choice: Choice) => (choice.discard || redacted.length > 0 ? setAsked(choice) : resolve(choice)),
  };
  return (
    <article>
      <header class="stack">
        <div class="meta">
          {change.id && <MemoryLink id={change.id} />}
          {change.captured_at && <Time at={change.captured_at} />}
        </div>
        <h2 class="title">
          <Inline text={change.name || change.change_id} />
        </h2>
        <p class="muted">{t.changes.story[change.reason]}</p>
      </header>
      {conflict && (
        <Notice tone="bad" {...t.changes.conflict}>
          <Button onClick={onLookAgain}>{t.common.retry}</Button>
        </Notice>
      )}
      {preview.written_since && <Notice tone="warn" title={t.changes.writtenSince} />}
      {redacted.length > 0 && <Notice tone="warn" title={t.changes.secrets} text={redacted.join(", ")} />}
      <Adoption {...choices} />
      {!preview.new_kind && <Restoration {...choices} />}
      <div class="sticky-foot">
        <Refused failure={failure} retry={onLookAgain} />
      </div>
      {asked && (
        <Question
          title={t.changes.erase.title(change.name || change.change_id)}
          effect={asked.discard ? t.changes.erase.effect : t.changes.erase.secretsEffect}
          answer={t.changes.erase[asked.discard ? "discard" : asked.restore ? "restore" : "adopt"]}
          isBusy={isBusy}
          onAnswer={() => resolve(asked)}
          onClose={() => setAsked(undefined)}
        />
      )}
    </article>
  );
}

export function ChangePreview({ change_id, onResolved }: { change_id: string } & Pick<DecisionProps, "onResolved">) {
  // Pinned, because what is resolved must be what was read.
  const answer = useAnswer("change/preview", { change_id }, { pinned: true });
  return (
    <Loaded answer={answer}>
      {(preview) => (
        <Decision key={preview.nonce} preview={preview} onLookAgain={answer.reload} onResolved={onResolved} />
      )}
    </Loaded>
  );
}
