// Anchors that a memory's writer gave, as `path` or `path#symbol`.
import { existsSync } from "node:fs";
import { KedgeError } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import { realPath } from "../../store/home/index.ts";
import { nameOf, qualifiedName } from "../source.ts";
import type { Definition } from "../syntax/outline.ts";
import { holdsPhrase, tokensOf } from "../tokens.ts";
import type { ListedTree } from "../tree/tree.ts";
import { pathWithin } from "../tree/work-tree.ts";
import { declarationOf, fileAnchor, type HashedSource, symbolAnchor } from "./build.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import { readLines, readSymbol } from "./reading.ts";

const refuse = (spec: string, why: string, remedy: string): KedgeError =>
  new KedgeError("INVALID_INPUT", `"anchors": ${JSON.stringify(spec)} ${why}.`, remedy);

/** A path from the current folder if it exists there, and else from the top of the project. */
export function pathOf(top: string, cwd: string, spelling: string): string | undefined {
  if (spelling.includes("\0")) return undefined;
  const near = resolveLocal(cwd, spelling);
  return pathWithin(top, realPath(existsSync(near) ? near : resolveLocal(top, spelling)));
}

export function parseSpec(tree: ListedTree, cwd: string, spec: string): { path: string; symbol?: string | undefined } {
  // Both a file's name and a symbol may hold a "#", so the path is the longest start that exists.
  const marks = [...spec.matchAll(/#/g)].map(({ index }) => index);
  const exists = (end: number): boolean => {
    const path = pathOf(tree.top, cwd, spec.slice(0, end));
    return path !== undefined && tree.read(path).kind !== "absent";
  };
  const cut = [...marks, spec.length].findLast(exists) ?? marks[0] ?? spec.length;
  const symbol = cut === spec.length ? undefined : spec.slice(cut + 1).replace(/\(.*/, "");
  const path = pathOf(tree.top, cwd, spec.slice(0, cut));
  if (!path) throw refuse(spec, "is not inside the project", `Name a file under ${tree.top}.`);
  const state = tree.read(path);
  if (state.kind === "absent")
    throw refuse(spec, "names no file", "Check the path. The file must exist, but need not be committed.");
  if (state.kind === "opaque") throw refuse(spec, state.why, "Anchor the memory to another file, or to none.");
  if (symbol === "" || (symbol && state.kind === "folder"))
    throw refuse(spec, "names no symbol", "Write it as path/to/file#name.");
  return { path, symbol };
}

/** A symbol as outlines spell it: with dots, and with a sigil only where that is part of its name. */
function asOutlined(spelling: string, definitions: Definition[]): string {
  const dotted = spelling
    .replace(/^\\/, "")
    .replace(/(?<=[^.])(::|#|->|\\)/g, ".")
    .replace(".prototype.", ".");
  const isOwnName = definitions.length === 0 || definitions.some(({ name }) => name === nameOf(dotted));
  return isOwnName ? dotted : dotted.replace(/(?<![$@])[$@]+(?=\w+$)/, "");
}

export function givenSymbol(
  spec: string,
  place: HashedSource,
  spelling: string,
  mentions: Mention[],
  explained: Set<Mention>,
): Anchor {
  const { source } = place;
  const all = source.outline?.definitions ?? [];
  const symbol = asOutlined(spelling, all);
  const fitting = all.filter((definition) => `.${qualifiedName(definition)}`.endsWith(`.${symbol}`));
  const rank = (definition: Definition): number =>
    Number(qualifiedName(definition) !== symbol) * 2 + Number(definition.kind === "value");
  const [first, ...others] = fitting.filter((definition) => fitting.every((other) => rank(definition) <= rank(other)));
  if (!first) {
    const name = source.outline ? symbol : nameOf(symbol);
    if (source.outline || !holdsPhrase(source.whole.tokens, tokensOf(name))) {
      const known = [...new Set(all.filter(({ local }) => !local).map(qualifiedName))].slice(0, 12).join(", ");
      throw refuse(
        spec,
        `is not defined in ${source.path}`,
        known ? `That file defines: ${known}.` : "Anchor to the file alone.",
      );
    }
    const { evidence } = readLines(source.whole, [...mentionsIn(`\`${name}\``), ...mentions], false);
    return fileAnchor(place, evidence);
  }
  const region = source.regionOf(first);
  const own = mentions.filter(({ name }) => name === first.name);
  const around = mentions.filter(({ name }) => first.containers.includes(name));
  const reading = readSymbol(
    region,
    own[0],
    mentions.filter((mention) => !around.includes(mention)),
  );
  for (const mention of [...own, ...around, ...reading.explained]) explained.add(mention);
  // Whoever names a symbol and quotes nothing of it means it as it is declared.
  const evidence = reading.evidence.length > 0 ? reading.evidence : [declarationOf(region) ?? []].flat();
  return symbolAnchor(place, [first, ...others], evidence);
}
