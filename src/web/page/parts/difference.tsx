import { type ChangeObject, diffArrays } from "diff";
import { useMemo } from "preact/hooks";

/** Past this many edits a comparison is slow and unreadable, and the texts are shown as replaced. */
const MAX_EDITS = 1000;

/** Words, but Chinese and Japanese by the character, since they have no spaces. */
const TOKEN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d_]+|./gsu;

type Part = Pick<ChangeObject<string[]>, "added" | "removed"> & { text: string };

/** A lone space that two rewritten phrases share would cut them into confetti. */
function joinPhrases(parts: Part[]): Part[] {
  const joined: Part[] = [];
  let [before, after] = ["", ""];
  const flush = (): void => {
    if (before) joined.push({ text: before, removed: true, added: false });
    if (after) joined.push({ text: after, removed: false, added: true });
    [before, after] = ["", ""];
  };
  for (const [index, part] of parts.entries()) {
    const isBridge = part.text === " " && before !== "" && after !== "" && index < parts.length - 1;
    if (part.added || part.removed || isBridge) {
      if (!part.added) before += part.text;
      if (!part.removed) after += part.text;
    } else {
      flush();
      joined.push(part);
    }
  }
  flush();
  return joined;
}

function compare(before: string, after: string): Part[] {
  const tokens = (text: string): string[] => text.match(TOKEN) ?? [];
  const changes = diffArrays(tokens(before), tokens(after), { maxEditLength: MAX_EDITS }) ?? [
    { value: [before], removed: true, added: false },
    { value: [after], removed: false, added: true },
  ];
  return joinPhrases(changes.map(({ value, added, removed }) => ({ text: value.join(""), added, removed })));
}

/** Leaves out the middle of a long unchanged passage. The `u` flag keeps characters whole. */
const fold = (text: string): string => text.replace(/^(.{150}).{100,}(.{150})$/su, "$1 […] $2");

interface DifferenceProps {
  before: string;
  after: string;
  /** One side of a pair. By default both are woven into one text. */
  side?: "before" | "after";
  /** Leaves nothing out, for a text that the owner may copy. */
  isWhole?: boolean;
}

export function Difference({ before, after, side, isWhole }: DifferenceProps) {
  const parts = useMemo(() => compare(before, after), [before, after]);
  return (
    <div class="prose">
      {parts.map(({ text, added, removed }, index) => {
        if (added) return side !== "before" && <ins key={index}>{text}</ins>;
        return removed ? side !== "after" && <del key={index}>{text}</del> : isWhole ? text : fold(text);
      })}
    </div>
  );
}
