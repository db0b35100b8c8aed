// Each door is given a text, and sends it in through every field that it has. It returns the files and folders in
// which it put the text itself, since everything else gets searched.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { adoptStore, appendToStore, restoreArchive } from "../../src/index.ts";
import { jsonLines } from "../api/support.js";
import { claudeSession, codexTurn, cursorHook, failed, MISSING_SCRIPT, memoriesOf, ran } from "../capture/session.js";
import { prompt, start } from "../hooks/support.js";
import { connect } from "../mcp/support.js";
import { rewrite } from "../review/support.js";
import { bash, write } from "../rules/support.js";
import { refusalOf, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";
import { sample } from "../support/transcripts.js";
import { brainFile, otherToolsStore } from "../transfer/support.js";
import { signIn, startUi } from "../web/support.js";
import { databaseOf } from "./fuzz-support.js";
import { beforeTool, startServer } from "./server.js";

const memoryOf = (text) => ({ body: `Note ${text}`, title: `On ${text}`, tags: [text], key: text });
/** The recorded sessions ran headless, and would give no rule. */
const ATTENDED = { KEDGE_ATTENDED: "1" };
const placeOf = (box) => ({ cwd: box.repo, env: box.env });

function plant(root, files) {
  writeFiles(root, files);
  return Object.keys(files).map((name) => join(root, name));
}

/** A recorded session, with the text in the user's rule. */
function plantedSample(box, client, name, text) {
  const recorded = sample(client, name).replaceAll("/home/dev/shop", box.repo);
  writeFiles(box.root, { [`${client}-${name}`]: recorded.replaceAll("never floats", `never floats or ${text}`) });
  return join(box.root, `${client}-${name}`);
}

const payloadOf = (client, event) =>
  JSON.parse(readFileSync(new URL(`../fixtures/hooks/${client}.json`, import.meta.url)))[event];

const backfill = (client, name = "shop.jsonl") => ({
  [`import --from ${client}`](text, { box }) {
    const path = plantedSample(box, client, name, text);
    box.run(["import", "--from", client, path], { env: ATTENDED });
    return [path];
  },
});

export const DOORS = {
  "the command"(text, { box }) {
    const fields = ["--title", text, "--tag", text, "--key", text, "--share"];
    const { id } = box.json(["remember", `Note ${text}`, ...fields]);
    box.run(["remember", "Anchored.", "--anchor", `README.md#${text}`]);
    box.run(["recall", text]);
    box.run(["why", text]);
    box.run(["forget", id, "--reason", text]);
  },

  async "the library"(text, { store }) {
    const { id } = await store.remember({ ...memoryOf(text), session: text, share: true });
    await store.edit(id, { body: `Edited ${text}` });
    for (const anchor of [text, `${text}.md`, `README.md#${text}`])
      await refusalOf(store.remember({ body: `Tied ${anchor.length}.`, anchors: [anchor] }));
    await store.apply([{ op: "put", path: "meta/a.md", content: JSON.stringify({ a: [{ [text]: text }] }) }]);
    await store.purge((await store.remember({ body: "Gone." })).id, { reason: text });
  },

  async "a rule's paths and guard"(text, { box, store }) {
    const { id } = await store.remember({ body: "Guarded.", kind: "preference" });
    const parts = [{ paths: [text] }, { guard: { commands: [`curl ${text}`] } }, { guard: { paths: [text] } }];
    for (const part of parts) {
      await refusalOf(store.remember({ body: "Scoped.", ...part }));
      await refusalOf(store.edit(id, part));
    }
    const planted = plant(box.root, {
      "rules.jsonl": jsonLines(...parts.map((part) => ({ body: "Imported.", ...part }))),
      "scoped.mdc": `---\nglobs: ${text}\n---\nScoped.\n`,
      "negated.mdc": `---\nglobs: !${text}\n---\nNegated.\n`,
    });
    for (const path of planted) box.run(["import", path]);
    return planted;
  },

  async "the personal store"(text, { store }) {
    const { id } = await store.remember({ ...memoryOf(text), session: text, personal: true });
    await store.edit(id, { body: `Edited ${text}` });
    for (const part of [{ paths: [text] }, { guard: { commands: [`curl ${text}`] } }, { guard: { paths: [text] } }])
      await refusalOf(store.edit(id, part));
    await store.move(id, { to: "project" });
  },

  async "a stopped call, and a session through the server"(text, { box }) {
    const { id } = box.json([
      "remember",
      "Never upload.",
      "--personal",
      "--guard-command",
      "curl",
      "--guard-path",
      "*.pem",
    ]);
    const session = claudeSession(box, "claude-1", { now: () => new Date().toISOString() });
    session.hook(start());
    const server = startServer(box);
    const ask = (payload) => server.ask({ session_id: "claude-1", transcript_path: session.path, ...payload });
    for (const tool of [bash(`curl -u '${text}' localhost`), write(box, `${text}.pem`, text)])
      for (const stoppedBy of [[id], []]) expect(await ask(beforeTool(tool))).toMatchObject({ stoppedBy });
    // Past the limits, the call is logged as unchecked.
    await ask(beforeTool(bash(`${text} ${"$(".repeat(5000)}`)));
    const asked = `Always sign requests with ${text}.`;
    await ask(prompt(asked));
    const { id: fact } = box.json(["remember", `Otters swim past ${text}`]);
    expect(await ask(prompt(`Do otters swim past ${text}?`))).toMatchObject({ told: [fact] });
    await ask({ hook_event_name: "PostToolUseFailure", ...bash(`make ${text}`), error: `Error: no ${text}` });
    await ask({ hook_event_name: "PostToolUse", ...write(box, `${text}.js`, text), tool_response: {} });
    await server.end();
    expect(memoriesOf(box, "preference")).toHaveLength(2);
    session.write(asked, "Done.", [ran(`curl -u '${text}' localhost`)]);
    // A guard's rehearsal reads that log.
    expect(box.json(["edit", id, "--guard-command", "curl -u"]).rehearsal).toMatchObject({ stopped: 1 });
    for (const args of [["status"], ["briefing"], ["why", id], ["why", fact], ["why", asked]])
      expect(box.json(args), args[0]).toMatchObject({ ok: true });
    return [session.path];
  },

  "publish, and a teammate's published file"(text, { box }) {
    const { id } = box.json(["remember", `Note ${text}`, "--title", text, "--tag", text]);
    const [{ file }] = box.json(["publish", id]).published;
    expect(readFileSync(join(box.repo, file), "utf8")).toContain(text.split(" ")[0]);
    const fields = `kind: rule\ntitle: "${text}"\ntags: ["${text}"]\n"${text}": 1`;
    const planted = plant(box.repo, {
      ".kedge/theirs.md": `---\n${fields}\n---\nAlways sign with ${text}`,
      ".kedge/guard.md": `---\npaths: ["${text}"]\nguard:\n  commands: ["curl ${text}"]\n---\nNever upload.`,
      ".kedge/anchor.md": `---\nanchors: ["${text}"]\n---\nHerons wade.`,
      [`.kedge/${text}.md`]: "Voles dig.",
      ".kedge/broken.md": `---\ntitle: [${text}\n---\nText.`,
    });
    box.git("add", "-A");
    box.git("commit", "-qm", "Publish");
    expect(box.hook(start()).context).toContain("Always sign with");
    for (const command of ["status", "check", "inbox"]) box.run([command]);
    return [...planted, join(box.repo, ".git")];
  },

  async MCP(text, { box }) {
    const { client, call } = await connect(box);
    await call("remember", memoryOf(text));
    await call("remember", { body: "Anchored.", anchors: [text] });
    await call("recall", { query: text });
    await call("show", { id: text });
    await client.close();
  },

  "Claude Code's hooks"(text, { box }) {
    const session = claudeSession(box, "claude-1", { now: () => new Date().toISOString() });
    const asked = `Run the cart tests. We always sign requests with ${text}.`;
    session.hook(prompt(asked));
    session.turn(asked, `I used ${text}`, [
      failed("npm test", `${MISSING_SCRIPT} ${text}`),
      ran(`npm run unit ${text}`),
    ]);
    session.hook({ hook_event_name: "SessionEnd" });
    return [session.path];
  },

  "the prompt hook's rule"(text, { box }) {
    box.hook(prompt(`Always sign requests with ${text}.`));
    expect(memoriesOf(box, "preference")).toHaveLength(1);
  },

  async "a quote"(text, { box }) {
    const session = claudeSession(box);
    const said = `I would rather sign requests with ${text}.`;
    session.hook(prompt(said));
    session.write(said);
    const { client, call } = await connect(box);
    await call("remember", { body: `Sign with ${text}`, quote: said });
    await call("remember", { body: "Not typed.", quote: `Nobody said ${text}` });
    await call("forget", { id: memoriesOf(box, "preference")[0].id, quote: said });
    await client.close();
    expect(box.json(["list", "--all"]).memories).toMatchObject([{ kind: "preference", status: "forgotten" }]);
    return [session.path];
  },

  "Codex's hooks"(text, { box }) {
    codexTurn(box, "codex-1", `Deploy the cart with ${text}`, `I used ${text}`);
    return [join(box.home, ".codex/sessions")];
  },

  "Gemini CLI's hooks"(text, { box }) {
    const transcript_path = plantedSample(box, "gemini", "shop.jsonl", text);
    box.hook(
      { ...payloadOf("gemini", "AfterAgent"), cwd: box.repo, transcript_path },
      { host: "gemini", env: ATTENDED },
    );
    return [transcript_path];
  },

  "OpenCode's hooks"(text, { box }) {
    const transcript_path = plantedSample(box, "opencode", "shop.json", text);
    box.hook(
      { ...payloadOf("opencode", "event.session.idle"), transcript: transcript_path },
      { host: "opencode", env: ATTENDED },
    );
    return [transcript_path];
  },

  "Cursor's hooks"(text, { box }) {
    cursorHook(box, "beforeSubmitPrompt", { prompt: `Deploy the shop with ${text}` });
    cursorHook(box, "postToolUse", {
      tool_name: "Shell",
      tool_input: { command: `deploy ${text}` },
      tool_output: JSON.stringify({ exitCode: 1, stdout: text }),
    });
    cursorHook(box, "postToolUse", { tool_name: "Shell", tool_input: { command: "ls" }, tool_output: text });
    cursorHook(box, "afterFileEdit", { file_path: join(box.repo, `${text}.js`) });
    cursorHook(box, "afterAgentResponse", { text: `I used ${text}` });
    cursorHook(box, "stop", {});
  },

  ...backfill("claude"),
  ...backfill("codex"),
  ...backfill("gemini"),
  ...backfill("opencode", "shop.json"),
  ...backfill("cursor"),

  "captured notes"(text, { box }) {
    const session = claudeSession(box);
    session.hook(start());
    const page = (name) => `---\ntitle: ${name} ${text}\ntags: [${text}]\n---\nThe ${name} takes ${text}`;
    const planted = [
      ...plant(box.repo, {
        [`.omc/wiki/${text}.md`]: page("cache"),
        ".omc/project-memory.json": JSON.stringify({ customNotes: [{ category: text, content: `Ship ${text}` }] }),
        // Its refusal is logged by its name.
        [`.omc/wiki/long ${text}.md`]: "a".repeat(100_000),
      }),
      ...plant(dirname(session.path), { [`memory/${text}.md`]: page("queue") }),
    ];
    session.turn("Look at the cache.");
    expect(box.json(["list", "--all"]).memories.filter(({ status }) => status === "candidate")).toHaveLength(3);
    return planted;
  },

  // Nothing of these files belongs in the store, so the text also goes in as a memory.
  "the settings that init edits"(text, { box }) {
    const json = JSON.stringify({ env: { KEY: text }, mcpServers: { wiki: { command: "wiki", args: [text] } } });
    const names = [".claude/settings.json", ".claude.json", ".gemini/settings.json", ".cursor/mcp.json"];
    const planted = plant(box.home, {
      ...Object.fromEntries(names.map((name) => [name, json])),
      ".config/opencode/opencode.json": json,
      ".copilot/mcp-config.json": json,
      ".codex/config.toml": `[mcp_servers.wiki]\ncommand = "wiki"\nargs = ["${text}"]\n`,
    });
    expect(box.json(["init", "--host", "claude,codex,gemini,opencode,cursor,copilot"])).toMatchObject({ ok: true });
    box.run(["remember", `Note ${text}`]);
    return planted;
  },

  "a repair"(text, { box }) {
    writeFiles(box.store, { "adrs/jars.md": "Jars stand upright." });
    const { digest } = box.json(["doctor", "--repair"]).plan;
    box.run(["doctor", "--repair", "--digest", digest, "--reason", text]);
  },

  async "a transcript"(text, { store }) {
    await store.transcripts.start({ id: "talk" });
    await store.transcripts.append({ role: "user", content: text });
    await store.transcripts.end({ reason: text });
  },

  async "the page"(text, { box, store }) {
    const { id } = await store.remember({ body: "Before the page." });
    const server = await startUi(box);
    const page = await signIn(server.url);
    const seen = () => store.show(id).then(({ hash, status }) => ({ id, hash, status }));
    await page.post("memory/edit", { ...(await seen()), body: `Saved ${text}`, title: text, tags: [text] });
    await page.post("memories", { query: text });
    await page.post("memory/forget", { ...(await seen()), reason: text });
    await server.stop();
  },

  async "an import"(text, { box, store }) {
    const planted = plant(box.root, {
      "claude-mem.db": databaseOf({
        observations: [{ id: 1, project: "shop", title: text, narrative: `Saw ${text}` }],
      }),
      "in.jsonl": jsonLines({ ...memoryOf(`in ${text}`), session: text }, { [text]: 1 }),
      "mem0.json": JSON.stringify([{ id: text, memory: `Likes ${text}`, run_id: text, metadata: { files: [text] } }]),
      [`notes/${text}.md`]: `---\ntags: [${text}]\n---\nA page on ${text}`,
    });
    for (const name of ["in.jsonl", "mem0.json", "claude-mem.db", "notes"]) await store.import(join(box.root, name));
    return planted;
  },

  async "an adoption"(text, { box }) {
    const files = { "memories/facts/a.md": brainFile(text, `Beans ${text}`, { tags: [text] }), "meta/b.md": text };
    const source = otherToolsStore(join(box.root, "old"), files);
    const { snapshot } = await adoptStore(source, placeOf(box));
    await adoptStore(source, { ...placeOf(box), snapshot, writersStopped: true });
    return [source];
  },

  // An archive's revisions cannot be redacted, so this one is of a store that was sent the text.
  async "a restore"(text, { box }) {
    const { storePaths, store } = await storeWith(`Archived ${text}`);
    const planted = plant(storePaths.root, { "meta/outside.md": text });
    const { path } = await store.exportArchive(join(storePaths.dir, "store.zip"));
    await restoreArchive(path, { ...placeOf(box), acceptIntegrity: true });
    return planted;
  },

  async "an outside edit"(text, { store }) {
    const { id } = await store.remember({ body: "Herons wade.", title: "Birds" });
    rewrite((await store.show(id)).file, "\nHerons wade.", `\nHerons wade past ${text}`);
    const review = store.review();
    const [{ change_id }] = (await review.scan({ ids: [id], capture: true })).changes;
    await review.resolve({ change_id, digest: (await review.preview(change_id)).digest, adopt: ["body"] });
  },

  async "a commit"(text, { box, store }) {
    const message = `Pin ${text}\n\nIt stays because of ${text}`;
    const planted = plant(box.repo, { [`${text}.js`]: "export const PINNED = 1;" });
    box.git("add", "-A");
    box.git("commit", "-qm", message);
    box.git("commit", "-q", "--allow-empty", "-m", `Revert "Pin ${text}"`);
    const { hits } = await store.recall({ query: "pin stays" });
    // No export holds a commit, unless an agent saves what it was given.
    await store.remember({ body: (await store.showCommit(hits[0].id)).message });
    return [...planted, join(box.repo, ".git")];
  },

  async "an appended row"(text, { box }) {
    const append = (payload) => refusalOf(appendToStore({ ...placeOf(box), kind: "workflow_complete", payload }));
    const [marker] = text.split(" ");
    for (const payload of [{ task_id: marker }, { task_id: "T", a: [{ b: text }] }, { task_id: "T", [text]: 1 }])
      await append(payload);
  },
};
