// The redactor: runs every finder of secrets over a text, and replaces what they find with markers.
import { findAssignments } from "./assignments.ts";
import { findInBase64 } from "./base64.ts";
import { findManifestSecrets, findPrivateKeys, findPrivateSections } from "./blocks.ts";
import { findCommandPasswords } from "./commands.ts";
import { findConnectionPasswords } from "./connections.ts";
import { findHeaderSecrets, findUrlSecrets } from "./http.ts";
import { findMarkers, marker, spansToReplace } from "./markers.ts";
import { findNearLabels } from "./nearby.ts";
import { createOwnerFinder, type OwnerPattern } from "./owner-patterns.ts";
import { findProviderTokens } from "./providers.ts";
import { findLabels } from "./secret-names.ts";
import { type Finder, type Span, withoutOverlaps } from "./spans.ts";
import { findInColumns } from "./tables.ts";

export type { OwnerPattern };

interface Redacted {
  text: string;
  /** What was removed, each kind once. */
  kinds: string[];
}

export type Redactor = (text: string) => Redacted;

/** Most specific first: when two find the same span, the earlier names it. */
function findPlain(text: string): Span[] {
  const known = findPrivateKeys(text).concat(
    findProviderTokens(text),
    findUrlSecrets(text),
    findConnectionPasswords(text),
  );
  const labels = findLabels(text);
  return known.concat(
    findHeaderSecrets(text),
    findCommandPasswords(text),
    findManifestSecrets(text),
    findAssignments(text, labels),
    findInColumns(text, labels),
    // A known format shows where it starts and ends, and a word that merely looks random does not.
    withoutOverlaps(findNearLabels(text, labels), known),
  );
}

const BUILT_IN: readonly Finder[] = [findPrivateSections, (text) => findInBase64(text, findPlain), findPlain];

const MAX_PASSES = 8;

/** Returns a function that replaces each secret with `[redacted:<kind>]`, and leaves its own output alone. */
export function createRedactor(ownerPatterns: readonly OwnerPattern[] = []): Redactor {
  const finders = [...ownerPatterns.map(createOwnerFinder), ...BUILT_IN];
  const ownerKinds = ownerPatterns.map(({ name }) => name);

  function findSecrets(text: string): Span[] {
    let found: Span[] = [];
    for (const find of finders) {
      const spans = find(text);
      if (spans.length > 0) found = found.concat(spans);
    }
    return found.length === 0 ? found : spansToReplace(found, findMarkers(text, ownerKinds), text.length);
  }

  return (input) => {
    const kinds: string[] = [];
    let text = input;
    // A marker makes new word boundaries, which can expose a secret that was glued to the last one.
    for (let pass = 1; ; pass++) {
      const spans = findSecrets(text);
      const [first] = spans;
      if (!first) return { text, kinds };
      // Text built to give up one secret a pass would take quadratic time, so it loses its remainder.
      const removed =
        pass < MAX_PASSES ? spans : [{ ...first, start: pass === MAX_PASSES ? first.start : 0, end: text.length }];
      for (const { kind } of removed) if (!kinds.includes(kind)) kinds.push(kind);
      text = replaceSpans(text, removed);
    }
  };
}

function replaceSpans(text: string, spans: Span[]): string {
  let result = "";
  let copied = 0;
  for (const { start, end, kind } of spans) {
    result += text.slice(copied, start) + marker(kind);
    copied = end;
  }
  return result + text.slice(copied);
}
