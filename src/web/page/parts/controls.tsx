import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "plain" | "info" | "good" | "warn" | "bad";

interface ButtonProps {
  children: ComponentChildren;
  icon?: IconName;
  look?: "primary" | "danger" | "quiet" | undefined;
  disabled?: boolean;
  /** Without one, it submits its form. */
  onClick?(): void;
}

export function Button({ children, icon, look, disabled, onClick }: ButtonProps) {
  // A disabled button would drop the keyboard's focus each time that it is busy.
  const press = (event: Event): void => (disabled ? event.preventDefault() : onClick?.());
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`button ${look ?? ""}`}
      aria-disabled={disabled}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  value: string;
  /** Each value, with its words. */
  options: Partial<Record<Value, string>>;
  onChange(value: Value): void;
}

export function Select<Value extends string>({ label, value, options, onChange }: SelectProps<Value>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
      {Object.entries<string | undefined>(options).map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

interface FieldProps {
  label: string;
  hint?: string;
  value: string;
  /** Makes it a box of this many lines. */
  rows?: number;
  maxLength?: number;
  required?: boolean;
  onInput(value: string): void;
}

export function Field({ label, hint, rows, onInput, ...rest }: FieldProps) {
  const id = useId();
  const control = {
    ...rest,
    id,
    "aria-describedby": hint && `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...control} /> : <input type="text" {...control} />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
