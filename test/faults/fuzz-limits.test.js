import { spawnSync } from "node:child_process";
import { appendFileSync, closeSync, openSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { constants, deflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { compress, decompress } from "../../src/platform/zstd.ts";
import { jsonLines } from "../api/support.js";
import { bodiesOf, claudeSession } from "../capture/session.js";
import { prompt } from "../hooks/support.js";
import { storeWith } from "../store/support.js";
import { sampled, scaled } from "../support/runs.js";
import { createSandbox, KEDGE_BIN, writeFiles } from "../support/sandbox.js";
import { brainFile, otherToolsStore, readZip, writeZip } from "../transfer/support.js";

const MIB = 2 ** 20;
const BLOCK = 128 * 1024;
const DEFLATE = 8;
const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

/** Linux starts a child's `maxRSS` at its parent's, so there the kernel's other count is read. */
const NOTE_PEAK = `process.on("exit", () => {
  const fs = require("node:fs");
  const status = fs.existsSync("/proc/self/status") ? fs.readFileSync("/proc/self/status", "utf8") : "";
  fs.writeFileSync(__filename + ".kib", /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS));
});`;

/** Runs the command with a small heap. Buffers lie outside the heap, so the peak resident size is held down too. */
function runCapped(box, args, { mostMib, input, stdin = input ? "pipe" : "ignore" }) {
  // With another heap, V8 would reject the bytecode that sandboxes share, and Kedge would then replace it.
  rmSync(join(box.kedgeHome, "cache"), { recursive: true, force: true });
  writeFiles(box.root, { "peak.cjs": NOTE_PEAK });
  const preload = join(box.root, "peak.cjs");
  const line = ["--max-old-space-size=96", "--require", preload, KEDGE_BIN, ...args];
  const options = { cwd: box.repo, env: box.env, encoding: "utf8", input, stdio: [stdin], timeout: 100_000 };
  const { signal, stdout, stderr } = spawnSync(process.execPath, line, options);
  expect({ signal, stderr }).toEqual({ signal: null, stderr: "" });
  expect(readFileSync(`${preload}.kib`, "utf8") / 1024).toBeLessThan(mostMib);
  return stdout;
}

/** Half a gigabyte that takes no room on the disk. */
function hugeFile(box, name, opening) {
  writeFiles(box.root, { [name]: opening });
  truncateSync(join(box.root, name), 512 * MIB);
  return join(box.root, name);
}

/** A zstd frame of zeros, at four bytes a block. It states its size only if `stated` is given. */
function zeros(bytes, stated) {
  const header = Buffer.from([...MAGIC, ...(stated ? [0x80, 0x38, 0, 0, 0, 0] : [0, 0x38])]);
  if (stated) header.writeUInt32LE(stated, 6);
  const blocks = Buffer.alloc((4 * bytes) / BLOCK, Buffer.from([2, 0, 0x10, 0]));
  blocks[blocks.length - 4] |= 1;
  return Buffer.concat([header, blocks]);
}

/** One block of 98,047 matches of 65,539 bytes: six gigabytes, from a frame that says it holds 128 KiB. */
function endlessMatches() {
  const block = [0, 0xff, 0xff, 0xff, 0x54, 0, 0, 52, 1];
  return Buffer.from([...MAGIC, 0xa0, 0, 0, 2, 0, (block.length << 3) | 5, 0, 0, ...block]);
}

describe("decompress", () => {
  test.each([
    ["states its size", zeros(8 * MIB, 8 * MIB)],
    ["states none", zeros(8 * MIB)],
    ["is many frames", Buffer.concat(Array(8).fill(zeros(MIB, MIB)))],
  ])("a file that %s is read up to the limit, and not one byte past it", (_, packed) => {
    expect(decompress(packed, 8 * MIB)).toEqual(Buffer.alloc(8 * MIB));
    expect(decompress(packed, 8 * MIB - 1)).toBeUndefined();
  });

  test.each([
    ["claims more than it holds", zeros(MIB, 2 * MIB)],
    ["claims less than it holds", zeros(2 * MIB, MIB)],
    ["copies past its end", endlessMatches()],
  ])("a frame that %s is refused", (_, packed) => {
    expect(decompress(packed)).toBeUndefined();
  });

  test("what it returned is not overwritten by the next call", async () => {
    const packed = await Promise.all(["one", "two"].map((text) => compress(Buffer.from(text))));
    expect(packed.map((bytes) => decompress(bytes)).map(String)).toEqual(["one", "two"]);
  });
});

test.each(
  sampled([
    { name: "a.jsonl", opening: '{"body":"', says: "1 MiB a line" },
    { name: "all.json", opening: '[{"memory":"', says: "128 MiB" },
    { name: "a.md", opening: "# A note\n", says: "over the limit" },
  ]),
)("an import of a huge $name is refused in little memory", ({ name, opening, says }) => {
  const box = createSandbox();
  expect(runCapped(box, ["--json", "import", hugeFile(box, name, opening)], { mostMib: 300 })).toContain(says);
});

test("a hook's huge input is skipped in little memory", ({ onTestFinished }) => {
  const box = createSandbox();
  const stdin = openSync(hugeFile(box, "input.json", '{"prompt":"'));
  onTestFinished(() => closeSync(stdin));
  expect(runCapped(box, ["hook", "claude"], { mostMib: 300, stdin })).toBe("");
  expect(box.json(["status"]).warnings.join()).toContain("16 MiB");
});

test("a transcript's huge line is passed over in little memory, and the turn after it is captured", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.write("We always indent with tabs.");
  truncateSync(session.path, scaled(512) * MIB);
  appendFileSync(session.path, "\n");
  session.write("Never use semicolons.");
  runCapped(box, ["import", "--from", "claude"], { mostMib: 300 });
  expect(bodiesOf(box, "preference").sort()).toEqual(["Never use semicolons.", "We always indent with tabs."]);
});

test("a huge OpenCode export is refused in little memory", () => {
  const box = createSandbox();
  const file = hugeFile(box, "export.json", '{"info":{"id":"');
  expect(runCapped(box, ["--json", "import", "--from", "opencode", file], { mostMib: 300 })).toContain("64 MiB");
});

describe("a query of a million different words", () => {
  const query = () => Array.from({ length: 1_000_000 }, (_, n) => `w${n.toString(36)}`).join(" ");

  test("is refused over MCP in little memory", () => {
    const clientInfo = { name: "claude-code", version: "1" };
    const requests = [
      { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
      { id: 2, method: "tools/call", params: { name: "recall", arguments: { query: query() } } },
    ].map((request) => ({ jsonrpc: "2.0", ...request }));
    const said = runCapped(createSandbox(), ["mcp"], { mostMib: 300, input: jsonLines(...requests) });
    expect(JSON.parse(said.trim().split("\n").at(-1))).toMatchObject({ id: 2, result: { isError: true } });
  });

  test("as a prompt is answered in little memory", () => {
    const box = createSandbox();
    box.json(["remember", "Prices are stored as integer cents."]);
    const input = JSON.stringify(prompt(query(), { session_id: "s", cwd: box.repo }));
    expect(runCapped(box, ["hook", "claude"], { mostMib: 300, input })).toBe("");
    expect(box.json(["status"]).warnings).toEqual([]);
  });
});

describe("front matter", () => {
  /** Nine lists, each of ten times the one before. */
  const aliases = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`)}]`);
  const BILLION = `---\na0: &a0 x\n${aliases.join("\n")}\ntags: *a9\n---\nText.\n`;
  const WIDE = `---\ntags: [${"a,".repeat(500_000)}a]\n---\nText.\n`;

  test.each(
    sampled([
      { that: "has no end", write: (box, name) => hugeFile(box, name, "---\ntitle: ") },
      { that: "expands to a billion tags", write: (box, name) => writeFiles(box.root, { [name]: BILLION }) },
      { that: "lists half a million tags", write: (box, name) => writeFiles(box.root, { [name]: WIDE }) },
    ]),
  )("that $that, in a memory's file, is reported in little memory", ({ write }) => {
    const box = createSandbox();
    const { id } = box.json(["remember", "Otters swim."]);
    write(box, relative(box.root, box.json(["show", id]).memory.file));
    const json = (...args) => JSON.parse(runCapped(box, ["--json", ...args], { mostMib: 300 }));
    expect(json("review", "scan", "--capture").code).not.toBe("INTERNAL");
    expect(json("status").withheld).toMatchObject([{ id }]);
  });

  test.each(
    sampled([
      { that: "expands to a billion tags", text: BILLION },
      { that: "lists half a million tags", text: WIDE },
    ]),
  )("that $that, in a store to adopt, is reported in little memory", ({ text }) => {
    const box = createSandbox();
    const source = otherToolsStore(join(box.root, "old"), { "memories/facts/a.md": text });
    const report = JSON.parse(runCapped(box, ["--json", "adopt", source], { mostMib: 300 }));
    expect(report.counts).toMatchObject({ memories: 0, other_files: 1 });
  });
});

/** A zip of one entry that inflates to a gigabyte, and whose directory gives its size as `stated`. */
async function zipBomb(file, name, stated) {
  const mebibyte = deflateRawSync(Buffer.alloc(MIB, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const deflated = Buffer.concat([...Array(1024).fill(mebibyte), deflateRawSync("")]);
  const bytes = readFileSync(await writeZip(file, { [name]: [deflated, { compress: false }] }));
  const directory = bytes.lastIndexOf("PK\x01\x02");
  bytes.writeUInt16LE(DEFLATE, directory + 10);
  bytes.writeUInt32LE(stated, directory + 24);
  writeFileSync(file, bytes);
  return file;
}

test.each(
  sampled([
    { name: "archive.json", stated: 1024 * MIB, says: "over the limit of 64 MiB" },
    { name: "store/audit/current.binlog", stated: 1024 * MIB, says: "the limit for its size" },
    { name: "archive.json", stated: MIB, says: "too many bytes" },
  ]),
)("a zip whose $name is a gigabyte is refused in little memory: $says", async ({ name, stated, says }) => {
  const box = createSandbox();
  const file = await zipBomb(join(box.root, "store.zip"), name, stated);
  expect(runCapped(box, ["--json", "restore", file], { mostMib: 300 })).toContain(says);
});

describe("a small .zst that holds four gigabytes", () => {
  const BOMB = zeros(4096 * MIB);
  const SEGMENT = "audit/2026-01.binlog.zst";

  test.each(sampled([SEGMENT, "sessions/2026-01-01/talk.binlog.zst"]))(
    "as %s of a store to adopt is reported",
    (path) => {
      const box = createSandbox();
      const source = otherToolsStore(join(box.root, "old"), { "memories/facts/a.md": brainFile("A", "Beans climb.") });
      writeFiles(source, { [path]: BOMB });
      expect(runCapped(box, ["--json", "adopt", source], { mostMib: 600 })).toContain("cannot be decompressed");
    },
  );

  test("in an archive is refused", async () => {
    const { storePaths, store } = await storeWith("Otters swim.");
    const { path } = await store.exportArchive(join(storePaths.dir, "store.zip"));
    await writeZip(path, { ...(await readZip(path)), [`store/${SEGMENT}`]: BOMB });
    const said = runCapped(createSandbox(), ["--json", "restore", path, "--accept-integrity"], { mostMib: 600 });
    expect(JSON.parse(said)).toMatchObject({
      code: "ARCHIVE_INVALID",
      error: expect.stringContaining("cannot be decompressed"),
    });
  });
});
