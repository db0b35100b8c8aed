import { useLanguage } from "../messages/language.ts";

/** Text with its `code` set apart. Nothing else is interpreted, so stored markup and links stay text. */
export function Inline({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** A text of any length, with its line breaks. */
export function Prose({ text }: { text: string | undefined }) {
  return text ? (
    <div class="prose">
      <Inline text={text} />
    </div>
  ) : null;
}

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];
const RELATIVE_FOR_MS = 14 * 86_400_000;

function describeTime(date: Date, language: string): string {
  const age = Date.now() - date.getTime();
  if (Math.abs(age) > RELATIVE_FOR_MS) return date.toLocaleDateString(language, { dateStyle: "medium" });
  const [unit, size] = UNITS.find(([, size]) => Math.abs(age) >= size) ?? ["second", Number.POSITIVE_INFINITY];
  return new Intl.RelativeTimeFormat(language, { numeric: "auto" }).format(-Math.trunc(age / size), unit);
}

export function Time({ at }: { at: string }) {
  const language = useLanguage();
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString(language)}>
      {describeTime(date, language)}
    </time>
  );
}

export function Count({ of }: { of: number }) {
  return <>{of.toLocaleString(useLanguage())}</>;
}
