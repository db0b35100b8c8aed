// Damaged calls to the running server, odd commands and patterns against guards, and damaged published files.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pathMatcher } from "../../src/code/path-patterns.ts";
import { parseFile } from "../../src/code/published/format.ts";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { guardInputSchema } from "../../src/model/schemas/rule.ts";
import { effectsOf, guardMatcher } from "../../src/recall/guards/match.ts";
import { start } from "../hooks/support.js";
import { withFields } from "../published/support.js";
import { bash, remember, shop } from "../rules/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import {
  asJson,
  BUG,
  byWeight,
  damaged,
  fuzz,
  logOf,
  noise,
  PATIENCE_MS,
  reshaped,
  unlessRefused,
} from "./fuzz-support.js";
import { askCommand, beforeTool, hookRequest, startServer } from "./server.js";

const LONG = { timeout: PATIENCE_MS };

function recordedPayloads(box, client) {
  const recorded = readFileSync(new URL(`../fixtures/hooks/${client}.json`, import.meta.url), "utf8");
  return Object.values(JSON.parse(recorded.replaceAll("/home/dev", box.root)));
}

const mcpServer = (client) => ({
  client,
  args: ["mcp", "--host", client],
  field: "params",
  reshapedCall: (call) =>
    reshaped(call.params.arguments).map((changed) => ({ ...call, params: { ...call.params, arguments: changed } })),
  requestOf: (box, payload) => hookRequest(box, payload, client),
  deploys: () => beforeTool(bash("deploy")),
});
const SERVERS = [
  mcpServer("claude"),
  mcpServer("codex"),
  {
    client: "opencode",
    args: ["hook", "opencode", "--stay"],
    field: "payload",
    reshapedCall: (call) => reshaped(call.payload).map((payload) => ({ payload })),
    requestOf: (_, payload) => ({ payload }),
    deploys: () => ({
      hook: "tool.execute.before",
      input: { tool: "bash", sessionID: "one" },
      output: { args: { command: "deploy" } },
    }),
  },
];

test.for(byWeight(SERVERS.slice(0, 1), SERVERS))(
  "$client's server replies to a damaged hook call, logs no bug, and goes on guarding",
  LONG,
  async ({ client, args, field, reshapedCall, requestOf, deploys }) => {
    const box = shop();
    const id = remember(box, "Never deploy.", "--guard-command", "deploy", "--guard-path", "src/**", "--guard-block");
    const requests = recordedPayloads(box, client).map((payload) => requestOf(box, payload));
    const calls = requests.filter((request) => request[field]);
    const changes = calls.flatMap((call) => [reshapedCall(call), damaged(JSON.stringify({ ...call, id: 1 }))]);
    const server = startServer(box, { args });
    await fuzz(
      [fc.noBias(fc.oneof(...changes))],
      async (changed) => {
        // Bytes that are no request any more are owed no reply.
        if (Buffer.isBuffer(changed)) server.write(changed);
        else expect(await server.request(changed, asJson)).toBeDefined();
        expect(JSON.stringify(await server.request(requestOf(box, deploys())))).toContain(id);
        expect(logOf(box)).not.toContain(BUG);
      },
      byWeight(0.1, 0.8),
    );
    await server.end();
    expect(box.json(["verify"]).ok).toBe(true);
  },
);

const inBash = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const inPowerShell = (text) => `'${text.replaceAll("'", "''")}'`;

/** For each shell: what meets the guard, what runs a command that is put in it, and what only mentions one. */
const SHELLS = [
  {
    shell: undefined,
    name: "Bash",
    acts: [
      "git push --force",
      "git -C . push origin '--force'",
      "echo a > gen/api.ts",
      "rm -r gen",
      "cp src/cart.ts gen/",
    ],
    runners: [
      (inner) => `true && { ${inner}\n}`,
      (inner) => `(\n${inner}\n) | cat`,
      (inner) => `ls # note\n${inner}`,
      (inner) => `if true; then ${inner}\nfi`,
      (inner) => `for n in 1; do ${inner}\ndone`,
      (inner) => `case a in a) ${inner}\n;; esac`,
      (inner, depth) => `f${depth}() { ${inner}\n}; f${depth}`,
      (inner) => `echo "$(\n${inner}\n)"`,
      (inner) => `cat <(\n${inner}\n)`,
      (inner) => `bash -c ${inBash(inner)}`,
      (inner) => `env A=1 timeout 5 bash -c ${inBash(inner)}`,
      (inner) => `eval ${inBash(inner)}`,
      (inner) => `line=${inBash(inner)}; eval "$line"`,
      (inner, depth) => `bash <<'END${depth}'\n${inner}\nEND${depth}`,
    ],
    mentions: [
      (inner) => `echo ${inBash(inner)}`,
      (inner) => `git commit -m ${inBash(inner)}`,
      (inner) => `cat > notes.md <<'TEXT'\n${inner}\nTEXT`,
      (inner) => `${inner.replace(/^/gm, "# ")}\ntrue`,
    ],
  },
  {
    shell: "powershell",
    name: "PowerShell",
    acts: [
      "git push --force",
      "& git push '--force'",
      "'a' > gen/api.ts",
      "ri gen -Recurse",
      "Copy-Item src\\cart.ts gen",
    ],
    runners: [
      (inner) => `git status; ${inner}`,
      (inner) => `<# note #> ${inner}`,
      (inner) => `& { ${inner}\n} | Out-Null`,
      (inner) => `if ($true) { ${inner}\n}`,
      (inner) => `foreach ($n in 1) { ${inner}\n}`,
      (inner) => `1 | % { ${inner}\n}`,
      (inner) => `try { ${inner}\n} finally { }`,
      (inner, depth) => `function F${depth} { ${inner}\n}; F${depth}`,
      (inner) => `$out = $(${inner}\n)`,
      (inner) => `Invoke-Expression ${inPowerShell(inner)}`,
      (inner) => `$line = ${inPowerShell(inner)}; iex $line`,
      (inner) => `pwsh -EncodedCommand ${Buffer.from(inner, "utf16le").toString("base64")}`,
    ],
    mentions: [
      (inner) => `Write-Host ${inPowerShell(inner)}`,
      (inner) => `@'\n${inner}\n'@ | Set-Content notes.md`,
      (inner) => `${inner.replace(/^/gm, "# ")}\ngit status`,
    ],
  },
];

describe.each(SHELLS)("$name", LONG, ({ shell, acts, runners, mentions }) => {
  const matches = guardMatcher({ commands: ["git push --force"], paths: ["gen/**"] });
  const meets = (command, top) => matches(effectsOf({ command, shell, writes: [] }, top, top)) !== undefined;
  const nesting = (maxLength) => fc.array(fc.constantFrom(...runners), { maxLength });
  const nested = (text, wrappers, first = 0) => wrappers.reduce((inner, wrap, at) => wrap(inner, first + at), text);
  const act = fc.constantFrom(...acts);

  test("a guarded act is seen however it is nested, and not once it is only mentioned", () => {
    const { repo } = shop();
    return fuzz(
      [act, nesting(2), fc.constantFrom(...mentions), nesting(2)],
      (text, inner, mention, outer) => {
        const [done, mentioned] = [nested(text, inner), mention(nested(text, inner))].map((one) =>
          nested(one, outer, 2),
        );
        expect(meets(done, repo), done).toBe(true);
        expect(meets(mentioned, repo), mentioned).toBe(false);
      },
      3,
    );
  });

  test("a damaged command is read or refused", () => {
    const { repo } = shop();
    const commands = fc.tuple(act, nesting(4)).chain(([text, wrappers]) => damaged(nested(text, wrappers)));
    return fuzz([commands], (bytes) => unlessRefused(() => meets(String(bytes), repo)), 5);
  });
});

test("whatever a guard may be given can be tested against a call", LONG, () => {
  const { repo } = shop();
  const marks = fc.array(fc.constantFrom(..."ab/*?[]{},.!^-\\()|+@$' ", "**", ".."), { maxLength: 12 });
  const text = fc.oneof(
    noise,
    marks.map((all) => all.join("")),
  );
  return fuzz(
    [text, text],
    (pattern, path) => {
      const effects = effectsOf({ command: "git push a", writes: ["gen/api.ts"] }, repo, repo);
      for (const given of [{ commands: [pattern] }, { commands: [`git ${pattern}`] }, { paths: [pattern] }]) {
        const { data } = guardInputSchema.safeParse(given);
        const matches = guardMatcher({ commands: [], paths: [], ...data });
        expect(matches({ ...effects, writes: [...effects.writes, path] })).toBeOneOf([
          undefined,
          ...Object.values(data ?? {}).flat(),
        ]);
      }
    },
    5,
  );
});

test("a pattern fits the paths that it would in .gitignore", LONG, () => {
  const { repo, env } = createSandbox({ init: false });
  const names = ["a", "b", "ab", ".a", "a.b"];
  const within = (folders) => folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
  const paths = [...names, ...within(names), ...within(within(names))];
  const part = fc.constantFrom(...names, "*", "**", "a*", "*.b", "?", "[ab]", "[!a]", "*a*");
  const patterns = fc.tuple(fc.constantFrom("", "", "/"), fc.array(part, { minLength: 1, maxLength: 3 }));
  return fuzz(
    [patterns.map(([root, parts]) => root + parts.join("/"))],
    (pattern) => {
      // Unlike git's, a pattern whose last name has a wildcard fits no folder.
      const notFolders = /[*?][^/]*$/.test(pattern) ? `!${pattern}/\n` : "";
      writeFiles(repo, { ".gitignore": `${pattern}\n${notFolders}` });
      const options = { cwd: repo, env, input: paths.join("\n"), encoding: "utf8" };
      const ignored = spawnSync("git", ["check-ignore", "--stdin"], options).stdout.split("\n").slice(0, -1);
      expect(paths.filter(pathMatcher(pattern))).toEqual(ignored);
    },
    0.3,
  );
});

describe("a damaged file under .kedge/", LONG, () => {
  const fields = `id: mem-k3v7q2xw5a\nkind: preference\ntitle: Generated code\ntags: [api]\npaths: ["gen/**"]
guard:\n  commands: ["protoc"]\n  paths:\n    - *.ts\n  block: true\nanchors: ["src/cart.ts#total"]`;
  const file = damaged(
    withFields(fields, "# Never edit `gen/api.ts`\n\nRun `npm run generate`. <!-- kedge-ignore -->"),
  );

  test("gives a memory, or says what is wrong with it", () => {
    const redact = createRedactor();
    return fuzz(
      [file],
      (bytes) => {
        const { memory, problems } = parseFile({ path: ".kedge/a.md", bytes }, redact);
        if (memory) expect(memory.body).toMatch(/\S/);
        else expect(problems).toContainEqual(expect.objectContaining({ remedy: expect.stringMatching(/\S/) }));
      },
      3,
    );
  });

  test("keeps no other from being served, stops no call, and fails no command", () => {
    const box = shop();
    writeFiles(box.repo, { ".kedge/sound.md": withFields("id: mem-soundsound", "Never deploy on Fridays.") });
    return fuzz(
      [fc.array(file, { minLength: 5, maxLength: 5 })],
      (contents) => {
        writeFiles(join(box.repo, ".kedge"), Object.fromEntries(contents.map((bytes, at) => [`${at}.md`, bytes])));
        box.git("add", "-A");
        box.git("commit", "-q", "--allow-empty", "-m", "Publish");
        expect(askCommand(box, start()).told).toContain("mem-soundsound");
        expect(askCommand(box, beforeTool(bash("protoc > gen/api.ts"))).stoppedBy).toEqual([]);
        for (const command of ["status", "list", "inbox", "check"])
          expect(box.run([command]).status, command).toBeOneOf(command === "check" ? [0, 1] : [0]);
        expect(logOf(box)).not.toContain(BUG);
      },
      byWeight(0.01, 0.03),
    );
  });
});
