// Feeds each reader long runs of short units. It names each before it starts, so that a hang shows which it was.
import { mkdirSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { Extractor } from "../../src/capture/extract/extractor.ts";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";
import { splitMemoryFile } from "../../src/clients/shared/notes/markdown.ts";
import { UnreadableNote } from "../../src/clients/shared/notes/note.ts";
import { Collector, MAX_RECORD_BYTES } from "../../src/clients/shared/session-log/collector.ts";
import { KedgeError, openStore } from "../../src/index.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { errorLines } from "../../src/recall/fixes/error-lines.ts";
import { parseOutsideFile } from "../../src/review/outside-file.ts";
import { parseMemory } from "../../src/store/memories/memory-file.ts";
import { parseBrainMemory } from "../../src/transfer/brain-memory.ts";

const [dir, units] = JSON.parse(process.argv[2]);
const store = await openStore({ cwd: dir, path: join(dir, "store"), home: join(dir, "home"), env: {} });
const redact = createRedactor();

/** The last character keeps a pattern that is anchored at the end from matching at its first try. */
const run = (unit, bytes) => `${unit.repeat((bytes - 64) / Buffer.byteLength(JSON.stringify(unit).slice(1, -1)))}!`;

const importing = (from, name, opening) => (unit) => {
  const file = join(dir, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, opening + run(unit, LIMITS.importLineBytes - opening.length));
  return store.import(join(dir, name.split("/")[0]), { from, dryRun: true });
};

function capturing(tell) {
  const out = new Collector();
  tell(out);
  const origin = { agent: "claude", session: "s", top: dir, cwd: dir };
  const extractor = new Extractor(origin, { failures: [] }, (text) => redact(text).text);
  for (const event of out.events) extractor.take(event);
  extractor.finish();
}

const SESSION_LOGS = {
  "a memory's file": (unit) => parseMemory(Buffer.from(`---\n${run(unit, LIMITS.fileBytes)}\n---\n`)),
  "an outside file": (unit) =>
    parseOutsideFile(
      Buffer.from(`---\n${run(unit, LIMITS.reviewFrontMatterChars)}\n---\n${run(unit, LIMITS.bodyBytes)}`),
    ),
  "a BRAIN file": (unit) =>
    parseBrainMemory(
      Buffer.from(`---\n${run(unit, LIMITS.fileBytes)}\n---\nText.`),
      "00112233aabbccdd",
      "memories/a.md",
    ),
  "a note": (unit) => {
    for (const text of [run(unit, LIMITS.fileBytes), `---\n${run(unit, LIMITS.frontMatterChars)}\n---\nText.`])
      for (const entry of splitMemoryFile(text, "/MEMORY.md")) entry.parse();
  },
  "a body": (unit) => store.remember({ body: `Note ${run(unit, LIMITS.bodyBytes)}` }, { dryRun: true }),
  "a query": (unit) => store.recall({ query: `note ${run(unit, LIMITS.queryChars)}` }),
  "a turn": (unit) =>
    capturing((out) => {
      out.prompt(`Always ${run(unit, MAX_RECORD_BYTES)}`);
      out.reply(`Done ${run(unit, MAX_RECORD_BYTES)}`);
    }),
  "a command": (unit) =>
    capturing((out) => {
      const text = `make ${run(unit, MAX_RECORD_BYTES)}`;
      for (const failed of [true, false]) out.command(text, `Error: ${text}`, failed);
    }),
  "a hook's payload": (unit) => {
    const text = `cat ${run(unit, LIMITS.hookInputBytes / 16)}`;
    const tool = { session_id: "s", tool_input: { command: text }, tool_response: text };
    errorLines(text);
    CLIENT_HOOKS.claude.parse({ ...tool, hook_event_name: "PostToolUse", tool_name: "Bash" });
    for (const tool_name of ["Bash", "apply_patch"])
      CLIENT_HOOKS.codex.parse({ ...tool, hook_event_name: "PostToolUse", tool_name });
  },
  "a file of no known format": importing(undefined, "unknown.txt", ""),
  "a Markdown note": importing("markdown", "notes/a.md", "# Note\n\n## Status\n"),
  "a Basic Memory note": importing("basic-memory", "vault/a.md", "---\npermalink: a\n---\n- [idea] a"),
  "a mem0 export": importing("mem0", "saved.md", "---\nid: a\n---\na"),
  "a shared export": importing("kedge-markdown", "shared.md", "<!-- kedge {} -->\n## a"),
};

for (const [name, read] of Object.entries(SESSION_LOGS)) {
  for (const unit of units) {
    writeSync(1, `${name}: ${JSON.stringify(unit)}\n`);
    try {
      await read(unit);
    } catch (error) {
      const isRefusal = error instanceof UnreadableNote || (error instanceof KedgeError && error.code !== "INTERNAL");
      if (!isRefusal) throw error;
    }
  }
}
await store.close();
writeSync(1, "done\n");
