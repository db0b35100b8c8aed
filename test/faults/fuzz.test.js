import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Extractor } from "../../src/capture/extract/extractor.ts";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";
import { parsePage } from "../../src/clients/shared/notes/markdown.ts";
import { UnreadableNote } from "../../src/clients/shared/notes/note.ts";
import { adoptStore, restoreArchive } from "../../src/index.ts";
import { compactSegment, sealCurrent } from "../../src/ledger/rotate.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { compress } from "../../src/platform/zstd.ts";
import { parseOutsideFile } from "../../src/review/outside-file.ts";
import { parseMemory } from "../../src/store/memories/memory-file.ts";
import { readSessionBody } from "../../src/store/transcripts/session-frames.ts";
import { parseTurn } from "../../src/store/transcripts/turns.ts";
import { parseBrainMemory } from "../../src/transfer/brain-memory.ts";
import { createLedger } from "../ledger/support.js";
import { bodiesOf, createStorePaths, idsFound, storeWith } from "../store/support.js";
import { createSandbox, readFiles, scratchDir, writeFiles } from "../support/sandbox.js";
import { readAll, readerOf, sample, saved } from "../support/transcripts.js";
import { brainFile, importing, otherToolsStore, readZip, writeZip } from "../transfer/support.js";
import { CLAUDE_MEM_TABLES, PAGE, SOURCES } from "./fuzz-sources.js";
import {
  BUG,
  damaged,
  databaseOf,
  ENDLESS,
  fuzz,
  logOf,
  noise,
  overwritten,
  PATIENCE_MS,
  reshaped,
  spoiled,
  unlessRefused,
  withOddCells,
} from "./fuzz-support.js";

const LONG = { timeout: PATIENCE_MS };

describe("frames", LONG, () => {
  test.each(["plain", "compacted", "compressed by another tool"])(
    "a segment that is %s verifies only with its own rows",
    async (form) => {
      const { root, bytes, tip } = createLedger();
      const name = form === "plain" ? "2026-01.binlog" : "2026-01.binlog.zst";
      const file = join(root, "audit", name);
      sealCurrent(root, "2026-01.binlog", new Date(0));
      if (form !== "plain") await compactSegment(root, "2026-01.binlog", () => {});
      if (form.endsWith("tool")) writeFileSync(file, await compress(bytes));
      expect(verifyLedger(root).problem).toBeUndefined();
      const sound = readFileSync(file);
      await fuzz(
        [damaged(sound)],
        (changed) => {
          // A new file, since what was unpacked is remembered by inode and a coarse clock.
          rmSync(file);
          writeFileSync(file, changed);
          const verdict = verifyLedger(root);
          if (!verdict.problem) expect(verdict.tip).toEqual(tip);
          if (form === "plain") expect(!verdict.problem).toBe(changed.equals(sound));
        },
        3,
      );
    },
  );

  test.each(["open", "ended"])("an %s transcript is read or refused", async (state) => {
    const { storePaths, store } = await storeWith();
    await store.transcripts.start({ id: "talk" });
    for (const content of ["Hello.", "Hello again."]) await store.transcripts.append({ role: "user", content });
    if (state === "ended") await store.transcripts.end({});
    const { turns } = await store.transcripts.read({ id: "talk" });
    const [path, sound] = Object.entries(readFiles(storePaths.root)).find(([name]) => name.includes("talk.binlog"));
    await fuzz([damaged(sound)], async (changed) => {
      for (const frame of readSessionBody(path, changed).frames ?? []) parseTurn(frame);
      writeFiles(storePaths.root, { [path]: changed });
      const read = await unlessRefused(() => store.transcripts.read({ id: "talk" }));
      if (read && state === "ended") expect(read.turns).toEqual(turns);
    });
  });
});

test("front matter is read or refused, by each of its readers", LONG, async () => {
  const { store, ids } = await storeWith("Otters swim.");
  const samples = [readFileSync((await store.show(ids[0])).file), PAGE, brainFile("BEANS", "Beans climb.")];
  await fuzz(
    [fc.oneof(...samples.map(damaged))],
    async (bytes) => {
      expect(parseMemory(bytes)?.body ?? "").toBeTypeOf("string");
      expect(parseOutsideFile(bytes)?.body ?? "").toBeTypeOf("string");
      await unlessRefused(() => parseBrainMemory(bytes, "00112233aabbccdd", "memories/facts/a.md"));
      try {
        parsePage(bytes.toString());
      } catch (error) {
        if (!(error instanceof UnreadableNote)) throw error;
      }
    },
    5,
  );
});

test.each([
  ["lists", (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`],
  ["mappings", (depth) => `${"{a: ".repeat(depth)}${"}".repeat(depth)}`],
  ["block lists", (depth) => `\n${"- ".repeat(depth)}a`],
])("a note's front matter with %s nested too deep stays in its body", (_, nested) => {
  const pageOf = (depth) => `---\ntitle: T\ndeep: ${nested(depth)}\n---\nText.`;
  expect(parsePage(pageOf(50))).toMatchObject({ title: "T", body: "Text." });
  expect(parsePage(pageOf(70)).body).toBe(pageOf(70));
});

test("an object where a number belongs is passed over in an OpenCode export, and refused in an archive", async () => {
  const notANumber = { toString: 0 };
  const message = { info: { role: "user", time: { created: notANumber } }, parts: [{ type: "text", text: "Hello." }] };
  const path = saved(JSON.stringify({ messages: [message] }), "export.json");
  expect(readAll("opencode", path).events).toEqual([{ type: "prompt", text: "Hello." }]);
  const storePaths = createStorePaths();
  const zip = await writeZip(join(storePaths.dir, "a.zip"), {
    "archive.json": JSON.stringify({ kedge_archive: notANumber }),
  });
  await expect(restoreArchive(zip, storePaths.location)).rejects.toMatchObject({ code: "ARCHIVE_INVALID" });
});

test("an entry of project memory that is nested without end spoils no other", async () => {
  const { load } = await importing();
  const text = `{"customNotes": [${ENDLESS}, {"content": "Clear the cache."}]}`;
  expect(await load({ ".omc/project-memory.json": text }, ".omc")).toMatchObject({ imported: 1, refused: 1 });
});

test("a file with a dangling alias does not stop an adoption", async () => {
  const storePaths = createStorePaths();
  const files = {
    "memories/facts/a.md": "---\n{id: *a}\n---\nText.\n",
    "memories/facts/b.md": brainFile("B", "Text."),
  };
  const { counts, problems } = await adoptStore(
    otherToolsStore(join(storePaths.dir, "old"), files),
    storePaths.location,
  );
  expect(counts).toMatchObject({ memories: 1, other_files: 1 });
  expect(problems).toContainEqual(expect.objectContaining({ message: expect.stringContaining("aliases") }));
});

test("a Gemini CLI prompt is read, though its id is nested without end", () => {
  const path = saved(`{"id": ${ENDLESS}, "type": "user", "content": [{"text": "Hello."}]}\n`);
  expect(readAll("gemini", path).events).toEqual([{ type: "prompt", text: "Hello." }]);
});

test("no noise in a query hides its one real word", LONG, async () => {
  const { store, ids } = await storeWith("Otters swim.", "Herons wade.");
  await fuzz([noise, noise], async (before, after) => {
    expect(await idsFound(store, `${before} otters ${after}`)).toContain(ids[0]);
  });
});

const SHELL_OUTPUTS = [
  { client: "claude", tool_name: "Bash", hook_event_name: "PostToolUse", tool_response: { stdout: { toString: 0 } } },
  { client: "cursor", tool_name: "Shell", hook_event_name: "postToolUse", tool_output: "not JSON" },
];

test.each(SHELL_OUTPUTS)("$client's shell output of another shape is read or refused", ({ client, ...fields }) => {
  const payload = { session_id: "s", tool_input: { command: "ls" }, ...fields };
  return unlessRefused(() => CLIENT_HOOKS[client].parse(payload));
});

describe.each(["claude", "codex", "gemini", "opencode", "cursor", "copilot"])("%s", LONG, (client) => {
  test("a transcript is read to its end or refused, and what it gives can be extracted", async () => {
    const name = client === "opencode" ? "shop.json" : "shop.jsonl";
    const path = saved(sample(client, name), name);
    const [{ session }] = readerOf(client).inFile(path);
    expect(readAll(client, path, { session }).events).not.toEqual([]);
    const top = scratchDir();
    await fuzz([spoiled(name, sample(client, name))], async (bytes) => {
      writeFileSync(path, bytes);
      await unlessRefused(() => readerOf(client).inFile(path));
      const read = await unlessRefused(() => readAll(client, path, { session }));
      const extractor = new Extractor({ agent: client, session, top, cwd: top }, { failures: [] }, (text) => text);
      for (const event of read?.events ?? []) extractor.take(event);
      extractor.finish();
    });
  });

  const recorded = readFileSync(new URL(`../fixtures/hooks/${client}.json`, import.meta.url), "utf8");

  test("the hook's process answers a damaged payload with JSON or silence, and logs no bug", async () => {
    const box = createSandbox();
    const payloads = Object.values(JSON.parse(recorded.replaceAll("/home/dev", box.root)));
    const inputs = payloads.map((payload) => spoiled("payload.json", JSON.stringify(payload)));
    await fuzz(
      [fc.noBias(fc.oneof(...inputs))],
      (input) => {
        const { status, stdout, stderr } = box.run(["hook", client], { input, spawns: true });
        expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
        // Copilot's CLI takes a line for its user before the answer.
        for (const part of client === "copilot" ? stdout.split("\n") : [stdout])
          expect(JSON.parse(part || "{}")).toBeTypeOf("object");
        expect(logOf(box)).not.toContain(BUG);
      },
      0.08,
    );
    expect(logOf(box)).not.toContain(BUG);
    expect(box.json(["verify"]).ok).toBe(true);
  });

  test("a hook's payload gives an event with a session, nothing, or a refusal", async () => {
    const payloads = JSON.parse(recorded);
    const host = CLIENT_HOOKS[client];
    await fuzz(
      [fc.oneof(...Object.values(payloads).map(reshaped))],
      async (payload) => {
        const event = await unlessRefused(() => host.parse(payload));
        if (event) expect(event.session).toBeTypeOf("string");
      },
      10,
    );
  });
});

describe("imports", LONG, () => {
  const withstands = async ({ load }, { from, name, path = name, text }) => {
    expect((await load({ [name]: text }, path, { from, dryRun: true })).errors).toEqual([]);
    await fuzz(
      [spoiled(name, text), fc.constantFrom(from, undefined)],
      async (bytes, named) => {
        const report = await unlessRefused(() => load({ [name]: bytes }, path, { from: named }));
        expect(JSON.stringify(report?.errors ?? [])).not.toContain("INTERNAL");
      },
      0.4,
    );
  };

  test.each(SOURCES)("$from, from $name, is imported or refused, and the store stays sound", async (source) => {
    const project = await importing();
    await withstands(project, source);
    await project.store.verify();
    expect((await project.memories()).filter(({ body }) => typeof body !== "string")).toEqual([]);
  });

  test.each(["shared.jsonl", "shared.md"])("Kedge's own %s is imported or refused", async (name) => {
    const text = readFileSync(new URL(`../fixtures/formats/v1/${name}`, import.meta.url), "utf8");
    await withstands(await importing(), { name, text });
  });

  const database = databaseOf(CLAUDE_MEM_TABLES);
  test.each([
    ["damaged bytes", fc.oneof(damaged(database), overwritten(database), overwritten(database, 100))],
    ["odd values", withOddCells(CLAUDE_MEM_TABLES)],
  ])("claude-mem's database with %s is imported, or is itself named as the cause", async (_, changed) => {
    const { store, load } = await importing();
    expect(await load({ "m.db": database }, "m.db")).toMatchObject({ imported: 4, errors: [] });
    await fuzz(
      [changed],
      (bytes) =>
        load({ "m.db": bytes }, "m.db").catch((error) =>
          expect(error).toMatchObject({ code: "INVALID_INPUT", message: expect.stringContaining("m.db") }),
        ),
      0.8,
    );
    await store.verify();
  });

  test("another tool's store is previewed or refused", async () => {
    const storePaths = createStorePaths();
    const source = otherToolsStore(join(storePaths.dir, "old"), {
      "memories/facts/a.md": brainFile("A", "Beans climb."),
    });
    const files = readFiles(source);
    const changes = Object.entries(files).map(([name, bytes]) =>
      spoiled(name, name.endsWith(".json") ? String(bytes) : bytes).map((changed) => ({ [name]: changed })),
    );
    await fuzz(
      [fc.oneof(...changes)],
      (change) => {
        writeFiles(source, { ...files, ...change });
        return unlessRefused(() => adoptStore(source, storePaths.location));
      },
      0.6,
    );
  });
});

test("a damaged archive is refused, or gives back what was archived", LONG, async () => {
  const { storePaths, store } = await storeWith("Otters swim.", "Herons wade.");
  await store.consolidate({ compact: true });
  const { path } = await store.exportArchive(join(storePaths.dir, "store.zip"));
  const entries = await readZip(path);
  const changes = Object.entries(entries).map(([name, bytes]) =>
    spoiled(name, /\.jsonl?$/.test(name) ? String(bytes) : bytes).map((changed) => ({ ...entries, [name]: changed })),
  );
  await fuzz(
    [fc.oneof(damaged(readFileSync(path)), ...changes)],
    async (zip) => {
      if (Buffer.isBuffer(zip)) writeFileSync(path, zip);
      else await writeZip(path, zip);
      const target = createStorePaths();
      const options = { ...target.location, acceptIntegrity: true, acceptBaseline: true };
      if (!(await unlessRefused(() => restoreArchive(path, options)))) return;
      const restored = await target.open();
      expect(await bodiesOf(restored)).toEqual(["Herons wade.", "Otters swim."]);
      await restored.close();
    },
    0.6,
  );
});
