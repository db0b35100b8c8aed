// Adds Kedge's entries to a JSON settings file, and takes them out again, keeping the rest of its text.
import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type JSONPath, type Node } from "jsonc-parser";
import { type Footprint, InvalidSettings, type SettingsEditor, type Start } from "./client-setup.ts";
import { withFolded } from "./json-fold.ts";
import { append, blankInside, lineEnding, nodeAt, parseJson, remove, replace, setInside } from "./json-text.ts";

/** A value that Kedge needs in a container: under `key` in an object, or else as an item of a list. */
interface Entry {
  label: string;
  container: string[];
  key?: string;
  value: object;
  /** For a hook: the calls that it must be given. */
  matcher?: string | undefined;
}

/** A value that is recognisably Kedge's, because it starts Kedge. */
export interface Found {
  path: JSONPath;
  launched: string[];
  starts: Start[];
}

/** A string in a list, such as a permission. The user may have put it there, and then it is theirs. */
interface Grant {
  label: string;
  container: string[];
  value: string;
}

/** Reads the value at a path; undefined where there is none. */
export type Lookup = (...path: JSONPath) => unknown;

export interface JsonLayout {
  entries: Entry[];
  grants?: Grant[];
  /** A top-level field that the client requires of a file which has the field `of`. */
  header?: { key: string; value: number; of: string };
  /** Everything of Kedge's in the file, whichever version wrote it. */
  find(lookup: Lookup): Found[];
  obstacles?(lookup: Lookup, text: string): string[];
}

/** An editor for a settings file in JSON, with or without comments. */
export function jsonEditor(layout: JsonLayout): SettingsEditor {
  const editor = wholeTextEditor(layout);
  const kept = [...layout.entries, ...(layout.grants ?? [])].flatMap(({ container }) => container[0] ?? []);
  return {
    install: (original, recorded) =>
      withFolded(original, kept, (folded, unfold) => {
        const { text, footprint } = editor.install(folded, recorded);
        return { text: unfold(text), footprint };
      }),
    uninstall: (text, recorded) =>
      withFolded(text, kept, (folded, unfold) => unfold(editor.uninstall(folded, recorded))),
    inspect: (text) => withFolded(text, kept, editor.inspect),
  };
}

function wholeTextEditor(layout: JsonLayout): SettingsEditor {
  const { grants = [], header } = layout;
  const find = (text: string) => layout.find(lookupIn(text));

  function footprintOf(text: string, recorded: Footprint | undefined): Footprint {
    const found = find(text);
    const granted = grants.some((grant) => recorded?.created.includes(placeOf(grant)) && holdsGrant(text, grant));
    if (found.length === 0 && !granted) return { created: [], blanks: {} };
    if (recorded) return structuredClone(recorded);
    // The record is lost, so the best guess is that Kedge made all that only Kedge uses.
    const containers = [...found.map(({ path }) => path.slice(0, -1)), ...grants.map(({ container }) => container)];
    const places = containers.flatMap((path) => prefixes(path).slice(1)).map(place);
    return { created: [...places, ...grants.map(placeOf)], blanks: {} };
  }

  /** Removes, one at a time because paths shift, each of Kedge's values that `choose` picks. */
  function removeFound(text: string, footprint: Footprint, choose: (found: Found[]) => Found | undefined): string {
    const next = choose(find(text));
    return next ? removeFound(removeAndTidy(text, next.path, footprint), footprint, choose) : text;
  }

  return {
    install(original, recorded) {
      const footprint = footprintOf(original, recorded);
      let text = original;
      if (header && lookupIn(text)(header.key) === undefined) {
        text = add(text, { container: [], ...header }, footprint);
        footprint.created.push(place([header.key]));
      }
      for (const entry of layout.entries) {
        const found = find(text).find(({ path }) => fills(path, entry));
        text = found ? update(text, found.path, entry.value) : add(text, entry, footprint);
      }
      for (const grant of grants) {
        if (holdsGrant(text, grant)) continue;
        text = add(text, grant, footprint);
        footprint.created.push(placeOf(grant));
      }
      text = removeFound(text, footprint, (found) => {
        const wanted = layout.entries.map((entry) => found.find(({ path }) => fills(path, entry)));
        return found.find((candidate) => !wanted.includes(candidate));
      });
      return { text, footprint: { ...footprint, created: [...new Set(footprint.created)] } };
    },

    uninstall(original, recorded) {
      const footprint = footprintOf(original, recorded);
      let text = original;
      for (const grant of grants.filter((candidate) => footprint.created.includes(placeOf(candidate)))) {
        const index = grantIndex(text, grant);
        if (index >= 0) text = removeAndTidy(text, [...grant.container, index], footprint);
      }
      text = removeFound(text, footprint, (found) => found.at(-1));
      if (!header) return text;
      const [hasHeader, isNeeded] = [header.key, header.of].map(
        (key) => footprint.created.includes(place([key])) && lookupIn(text)(key) !== undefined,
      );
      // The header stays if others have since put entries in what Kedge made.
      return hasHeader && !isNeeded ? removeAndTidy(text, [header.key], footprint) : text;
    },

    inspect(text) {
      const lookup = lookupIn(text);
      const found = layout.find(lookup);
      const lackOf = ({ label, container, matcher }: Entry): string[] => {
        const places = found.filter(({ path }) => isWithin(path, container));
        if (places.length === 0) return [label];
        const matchers = places.map(({ path }) => lookup(...path.slice(0, container.length + 1), "matcher"));
        return matcher && !matchers.includes(matcher) ? [`this version's matcher for ${label}`] : [];
      };
      const ungranted = grants.filter((grant) => !holdsGrant(text, grant));
      return {
        installed: found.length > 0,
        missing: [...layout.entries.flatMap(lackOf), ...ungranted.map(({ label }) => label)],
        launched: found.flatMap(({ launched }) => launched),
        starts: found.flatMap(({ starts }) => starts),
        obstacles: layout.obstacles?.(lookup, text) ?? [],
      };
    },
  };
}

/** The keys of an object or the indexes of a list; none for anything else. */
export function stepsInto(value: unknown): JSONPath {
  if (Array.isArray(value)) return [...value.keys()];
  return typeof value === "object" && value ? Object.keys(value) : [];
}

const place = (path: JSONPath) => path.map((step) => `/${step}`).join("");

const placeOf = (grant: Grant) => place([...grant.container, grant.value]);

const prefixes = (path: JSONPath) => [...path.map((_, length) => path.slice(0, length)), path];

const isWithin = (path: JSONPath, container: JSONPath) => container.every((step, index) => path[index] === step);

const fills = (path: JSONPath, { container }: Entry) =>
  path.length === container.length + 1 && isWithin(path, container);

// The parser's objects have no prototype, which a strict comparison would notice.
const plainValue = (node: Node) => structuredClone(getNodeValue(node));

export function lookupIn(text: string): Lookup {
  const root = parseJson(text);
  return (...path) => {
    const node = nodeAt(root, path);
    return node && plainValue(node);
  };
}

function grantIndex(text: string, { container, value }: Grant): number {
  const list = lookupIn(text)(...container);
  return Array.isArray(list) ? list.lastIndexOf(value) : -1;
}

const holdsGrant = (text: string, grant: Grant) => grantIndex(text, grant) >= 0;

/** Fields that the user or the client added, such as a server's `env`, are kept. */
function update(text: string, path: JSONPath, value: object): string {
  const node = nodeAt(parseJson(text), path) as Node;
  const current = plainValue(node);
  const wanted = { ...current, ...value };
  return isDeepStrictEqual(current, wanted) ? text : replace(text, node, wanted);
}

/** Adds a value, first making each container on the way to it. */
function add(
  original: string,
  entry: Omit<Entry, "label" | "value"> & { value: unknown },
  footprint: Footprint,
): string {
  let text = original;
  if (!parseJson(text)) {
    text = `{}${lineEnding(text)}${text}`;
    footprint.created.push(place([]));
  }
  const steps = [...entry.container, entry.key];
  for (const [depth, key] of steps.entries()) {
    const path = entry.container.slice(0, depth);
    const container = nodeAt(parseJson(text), path) as Node;
    if (container.type !== (key === undefined ? "array" : "object")) {
      const subject = path.length > 0 ? `"${path.join(".")}"` : "the top level";
      const problem = `${subject} must be ${key === undefined ? "a list" : "an object"}`;
      throw new InvalidSettings(problem, text.slice(0, container.offset));
    }
    const existing = key === undefined ? undefined : nodeAt(container, [key]);
    const isLast = depth === entry.container.length;
    if (existing && isLast) {
      const problem = `"${steps.join(".")}" is taken by an entry that Kedge did not write`;
      throw new InvalidSettings(problem, text.slice(0, existing.offset), "Remove or rename that entry");
    }
    if (existing) continue;

    const blank = blankInside(text, container);
    if (blank !== undefined) footprint.blanks[place(path)] = blank;
    if (isLast) return append(text, container, key, entry.value);
    text = append(text, container, key, steps[depth + 1] === undefined ? [] : {});
    footprint.created.push(place(entry.container.slice(0, depth + 1)));
  }
  return text;
}

/** Removes a value. A container left empty goes too if Kedge made it, and otherwise gets its old look back. */
function removeAndTidy(original: string, path: JSONPath, footprint: Footprint): string {
  const text = remove(original, nodeAt(parseJson(original), path) as Node);
  const outer = path.slice(0, -1);
  const container = nodeAt(parseJson(text), outer) as Node;
  if (blankInside(text, container) === undefined) return text;
  if (!footprint.created.includes(place(outer)))
    return setInside(text, container, footprint.blanks[place(outer)] ?? "");
  if (outer.length > 0) return removeAndTidy(text, outer, footprint);
  return text.slice(0, container.offset) + text.slice(container.offset + container.length).replace(/^\r?\n/, "");
}
