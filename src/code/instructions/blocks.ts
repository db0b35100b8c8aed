// Splits an instruction file into the blocks that make claims, each with its line and the folder that it speaks from.
import { posix } from "node:path";
import { FRONT_MATTER } from "../../clients/shared/notes/markdown.ts";
import { speaksOfAbsence } from "../../model/absence.ts";
import { tellsHistory } from "../claims/tense.ts";
import { blanked, readText, type Text } from "../claims/text.ts";
import { folderOf, type Tree } from "../tree/tree.ts";
import type { InstructionFile } from "./files.ts";
import type { Token } from "./markdown-parser.ts";

/** A paragraph, list item, heading, table row or block of code. */
export interface Block {
  /** Its Markdown, without the marks of the lists and quotes around it. It has the same line breaks as the file. */
  source: string;
  /** Its first line in the file, from 0. */
  line: number;
  text: Text;
}

/** A heading, or a paragraph that leads in to a list or code. It holds for the blocks before the line `end`. */
interface Lead {
  end: number;
  folder: string;
}

const COMMENT = /<!--.*?(?:-->|$)/gs;
const LED_IN = /^(?:fence|code_block|(?:bullet_list|ordered_list|table)_open)$/;

/** A comment's opening mark may be quoted as code, and then hides nothing. */
const withoutComments = (text: string): string =>
  text.replace(/`[^`\n]*`|<!--.*?(?:-->|$)/gs, (found) => (found.startsWith("`") ? found : blanked(found)));

function sourceOf(token: Token, lines: string[]): { source: string; line: number } | undefined {
  if (!token.map) return undefined;
  const { type, content, markup, info } = token;
  const [line] = token.map;
  if (type === "inline") return { source: withoutComments(content), line };
  if (type === "html_block") return { source: content.replace(COMMENT, blanked), line };
  if (type === "tr_open") return { source: withoutComments(lines[line] ?? ""), line };
  if (type === "fence") return { source: `${markup}${info}\n${content}${markup}`, line };
  if (type === "code_block") return { source: `\`\`\`\n${content}\`\`\``, line: line - 1 };
  return undefined;
}

/** The one folder that a heading or lead-in names, or tells the reader to enter. */
function folderNamed({ spans, commands, prose, folder }: Text, tree: Tree): string | undefined {
  const entered = commands.flatMap(({ words: [program, target] }) => (program === "cd" && target) || []);
  const named = [...spans.map(({ code }) => code), ...prose.split(/[\s*():,]+/).filter((word) => word.includes("/"))];
  const folders = (entered.length > 0 ? entered : named).flatMap((name) => {
    const paths = [folder, ""].map((from) => posix.join(from, name, ".").replace(/^\//, ""));
    return paths.find((path) => !path.startsWith("..") && path !== "." && tree.read(path).kind === "folder") ?? [];
  });
  return new Set(folders).size === 1 ? folders[0] : undefined;
}

/** Whether the list after a lead-in is of what is gone, or is to be avoided. */
function leadsToAbsence(leadIn: string): boolean {
  const words = `${leadIn.slice(0, leadIn.lastIndexOf(":")).replaceAll("*", "")} `;
  return speaksOfAbsence(words, words.length);
}

/** The line on which a heading's section ends. */
function sectionEnds(tokens: Token[]): Map<Token, number> {
  const ends = new Map<Token, number>();
  const open: Token[] = [];
  for (const token of tokens.filter(({ type }) => type === "heading_open")) {
    while ((open.at(-1)?.tag ?? "") >= token.tag) ends.set(open.pop() as Token, token.map?.[0] ?? 0);
    open.push(token);
  }
  return ends;
}

export async function blocksOf(file: InstructionFile, tree: Tree): Promise<Block[]> {
  const { parseBlocks } = await import("./markdown-parser.ts");
  const markdown = file.text.replace(FRONT_MATTER, blanked);
  const lines = markdown.split("\n");
  const tokens = parseBlocks(markdown);
  const ends = sectionEnds(tokens);
  const blocks: Block[] = [];
  let leads: Lead[] = [];
  let skipTo = -1;
  for (const [at, token] of tokens.entries()) {
    const block = sourceOf(token, lines);
    if (!block || block.line < skipTo) continue;
    const [opener, next] = [tokens[at - 1], tokens[at + 2]];
    const isHeading = opener?.type === "heading_open";
    const isLeadIn =
      token.type === "inline" && block.source.replace(/[*_\s]/g, "").endsWith(":") && LED_IN.test(next?.type ?? "");
    const end = isHeading ? (ends.get(opener) ?? Infinity) : isLeadIn ? next?.map?.[1] : undefined;
    if (end && (tellsHistory(block.source) || (isLeadIn && leadsToAbsence(block.source)))) skipTo = end;
    leads = leads.filter((lead) => block.line < lead.end);
    const text = readText(block.source, leads.at(-1)?.folder ?? file.folder, folderOf(file.path));
    blocks.push({ ...block, text });
    const folder = end && folderNamed(text, tree);
    if (folder) leads.push({ end, folder });
  }
  return blocks;
}
