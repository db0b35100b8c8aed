// The shapes that several clients' JSON settings share.
import type { JSONPath } from "jsonc-parser";
import { fieldsOf } from "../../../model/fields.ts";
import { HOOK_TOOL } from "../hooks/command-hooks.ts";
import type { Launcher, Start } from "./client-setup.ts";
import { type Found, type JsonLayout, type Lookup, stepsInto } from "./json-editor.ts";
import {
  hookCommand,
  hookWords,
  launchedBy,
  launchedByHook,
  powerShellCommand,
  SERVER,
  serverStart,
  windowsCommand,
  wordsOf,
} from "./launch.ts";

export const HOOK_SECONDS = 10;
/** Capture stops by itself after five. */
export const CAPTURE_SECONDS = 7;

export interface Hook {
  event: string;
  matcher?: string;
  /** In the client's own unit. */
  timeout: number;
  /** For a hook that can go to the MCP server: the payload's fields that it needs, besides those of every hook. */
  fields?: string[];
}

const COMMON_FIELDS = ["hook_event_name", "session_id", "transcript_path", "cwd"];

const below = (lookup: Lookup, path: JSONPath) => stepsInto(lookup(...path)).map((step) => [...path, step]);

const listedUnderEvents = (lookup: Lookup) => below(lookup, ["hooks"]).flatMap((event) => below(lookup, event));

/** The fields that say what a command hook runs, in each form that a client takes on Windows. */
const WINDOWS_FORMS = {
  "no shell": (launcher: Launcher, client: string) => {
    const [command, ...args] = hookWords(launcher, client);
    return { command, args };
  },
  powershell: (launcher: Launcher, client: string) => ({ command: powerShellCommand(launcher, client) }),
  commandWindows: (launcher: Launcher, client: string) => ({
    command: hookCommand(launcher, client),
    commandWindows: windowsCommand(launcher, client),
  }),
};

function startOf(hook: Record<string, unknown>, { isWindows }: Launcher): Start {
  if (hook.type === "mcp_tool") return { kind: "served", key: String(fieldsOf(hook.input).key) };
  if (hook.args) return { kind: "program", words: wordsOf(hook) };
  if (isWindows && hook.commandWindows) return { kind: "powershell or cmd", line: String(hook.commandWindows) };
  return { kind: isWindows ? "powershell" : "sh", line: String(hook.command) };
}

function ourHooks(lookup: Lookup, paths: JSONPath[], launcher: Launcher): Found[] {
  return paths.flatMap((path) => {
    const hook = fieldsOf(lookup(...path));
    const isServed = hook.server === SERVER && hook.tool === HOOK_TOOL;
    const byCommand = hook.args ? launchedBy(wordsOf(hook), "hook", launcher) : launchedByHook(hook.command, launcher);
    const launched = isServed ? [] : byCommand;
    return launched ? [{ path, launched, starts: [startOf(hook, launcher)] }] : [];
  });
}

const entryFor = (event: string, value: Record<string, unknown> & Pick<Hook, "matcher">) => ({
  label: `the ${event} hook`,
  container: ["hooks", event],
  value,
  matcher: value.matcher,
});

/** Kedge's hooks in a file where each event has a list of groups, and each group a list of hooks. */
export function hooksInGroups(lookup: Lookup, launcher: Launcher): Found[] {
  const hooks = listedUnderEvents(lookup).flatMap((group) => below(lookup, [...group, "hooks"]));
  return ourHooks(lookup, hooks, launcher);
}

interface HookOptions {
  onWindows: keyof typeof WINDOWS_FORMS;
  key?: string | undefined;
  /** What the client calls each hook, where it shows a name. */
  name?: string;
}

/** With `key`, the hooks that can do so go to the MCP server, and the commands are told that. */
export function groupedHooks(
  client: string,
  hooks: Hook[],
  launcher: Launcher,
  { onWindows, key, name }: HookOptions,
): JsonLayout {
  const handler = (event: string, fields: string[] | undefined): object => {
    if (key && fields) {
      const payload = [...COMMON_FIELDS, ...fields].map((field) => [field, `\${${field}}`]);
      return {
        type: "mcp_tool",
        server: SERVER,
        tool: HOOK_TOOL,
        input: { client, key, ...Object.fromEntries(payload) },
      };
    }
    const told = { ...launcher, args: key ? [...launcher.args, "--with-server"] : launcher.args };
    const command = launcher.isWindows
      ? WINDOWS_FORMS[onWindows](told, client)
      : { command: hookCommand(told, client, event === "SessionStart") };
    return { type: "command", ...(name && { name }), ...command };
  };
  return {
    entries: hooks.map(({ event, timeout, fields, ...filter }) =>
      entryFor(event, { ...filter, hooks: [{ ...handler(event, fields), timeout }] }),
    ),
    // A group is Kedge's only while it holds nobody else's hook.
    find: (lookup) =>
      listedUnderEvents(lookup).flatMap((group) => {
        const members = below(lookup, [...group, "hooks"]);
        const ours = ourHooks(lookup, members, launcher);
        const [first] = ours;
        const starts = ours.flatMap((hook) => hook.starts);
        return first && ours.length === members.length ? [{ ...first, path: group, starts }] : ours;
      }),
  };
}

export function flatHooks(client: string, hooks: Hook[], launcher: Launcher): JsonLayout {
  const command = launcher.isWindows ? powerShellCommand(launcher, client) : hookCommand(launcher, client);
  return {
    entries: hooks.map(({ event, ...options }) => entryFor(event, { command, ...options })),
    find: (lookup) => ourHooks(lookup, listedUnderEvents(lookup), launcher),
  };
}

export function serverIn(container: string, value: object, launcher: Launcher): JsonLayout {
  const path = [container, SERVER];
  return {
    entries: [{ label: "the MCP server", container: [container], key: SERVER, value }],
    find(lookup) {
      const entry = fieldsOf(lookup(...path));
      const launched = launchedBy(wordsOf(entry), "mcp", launcher);
      return launched ? [{ path, launched, starts: [serverStart(entry)] }] : [];
    },
  };
}
