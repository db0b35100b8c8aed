import { posix } from "node:path";
import { splitSentences } from "../../model/sentences.ts";
import { shorten } from "../../model/text.ts";
import { languageOf } from "../languages/languages.ts";
import { outlineOf } from "../syntax/parse.ts";
import { entryPointsOf } from "./entry-points.ts";
import { exportsOf, reExportsOf, signatureOf, topFunctionsOf } from "./exports.ts";
import { isManifest, readManifest } from "./manifests.ts";
import { documentPurpose, purposeOf } from "./purpose.ts";
import { isTest } from "./test-links.ts";

const PURPOSE_CHARS = 240;
const LEAST_PURPOSE_CHARS = 40;
const TEST_TITLE =
  /^[ \t]*(?:describe|test|it|context)[( ]\s*(["'`])(.{3,200}?)\1|^[ \t]*(?:async )?(?:def test_|fn test_|func Test)(\w+)/gm;

export type Clean = (text: string) => string;

export const isCode = (path: string): boolean => languageOf(path) !== undefined;
const isDocument = (path: string): boolean => /\.(?:mdx?|rst)$/i.test(path);
const isScript = (path: string): boolean => /(?:^|\/)(?:bin|scripts)\/[^./]+$/.test(path);

/** Whether there is more to say of a file than its name. */
export const isDescribable = (path: string): boolean =>
  isCode(path) || isDocument(path) || isManifest(path) || isScript(path);

/** A sentence that lists up to `most` items; none for an empty list. */
export function listing(label: string, items: string[], most: number): string[] {
  const unique = [...new Set(items)];
  const more = unique.length > most ? ` and ${unique.length - most} more` : "";
  return unique.length > 0 ? [`${label} ${unique.slice(0, most).join(", ")}${more}.`] : [];
}

/** Cuts a long text at a sentence's end, unless too little would be left. */
function cutToSize(text: string): string {
  if (text.length <= PURPOSE_CHARS) return text;
  const whole = splitSentences(text.slice(0, PURPOSE_CHARS), { verbatim: true }).slice(0, -1).join("");
  return whole.length > LEAST_PURPOSE_CHARS ? whole : shorten(text, PURPOSE_CHARS);
}

/** The text is cleaned before it is cut, because half a secret is no longer recognised. */
function sentence(text: string | undefined, clean: Clean): string[] {
  return text ? [cutToSize(clean(text)).replace(/(?<![.!?…。！？]\*{0,3}):?$/, ".")] : [];
}

async function describeCode(path: string, text: string, clean: Clean): Promise<string[]> {
  const outline = await outlineOf(path, text);
  if (!outline) return [];
  if (isTest(path)) {
    const titles = [...text.matchAll(TEST_TITLE)].map(([, , title, name]) => `"${title ?? name}"`);
    return [...sentence(purposeOf(text, outline, [])?.text, clean), ...listing("Checks", titles, 4)];
  }
  const exports = exportsOf(path, outline);
  const inner = exports.length === 0 ? topFunctionsOf(outline) : [];
  const purpose = purposeOf(text, outline, [...exports, ...inner].slice(0, 3));
  const { isProgram, routes, commands } = entryPointsOf(path, text, outline);
  return [
    ...sentence(purpose?.subject ? `(${purpose.subject}) ${purpose.text}` : purpose?.text, clean),
    ...(isProgram ? ["Entry point (main): it runs as a program."] : []),
    ...listing("Serves routes", routes, 20),
    ...listing("Defines CLI commands", commands, 20),
    ...listing("Exports", [...exports.map(signatureOf), ...reExportsOf(path, text)], 16),
    ...listing("Defines", inner.map(signatureOf), 6),
  ];
}

function describeManifest(path: string, text: string, clean: Clean): string[] {
  const { name, description, main, commands = [] } = readManifest(path, text) ?? {};
  return [
    ...(name ? [`Package ${name}.`] : []),
    ...sentence(description, clean),
    ...(main ? [`Entry point: ${posix.normalize(main)}.`] : []),
    ...listing(
      "Installs CLI commands",
      commands.map(([command, target]) => `${command} (${target})`),
      20,
    ),
  ];
}

/** What there is to say of one file, in sentences. */
export async function describeFile(path: string, text: string, clean: Clean): Promise<string[]> {
  if (isManifest(path)) return describeManifest(path, text, clean);
  if (isDocument(path)) return sentence(documentPurpose(text), clean);
  if (isCode(path)) return describeCode(path, text, clean);
  return text.startsWith("#!") ? ["Entry point: it runs as a program."] : [];
}
