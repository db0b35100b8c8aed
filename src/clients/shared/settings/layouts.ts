// The shapes that several clients' JSON settings share.
import type { JSONPath } from "jsonc-parser";
import type { Launcher } from "./client-setup.ts";
import { type Found, type JsonLayout, type Lookup, stepsInto } from "./json-editor.ts";
import { hookCommand, launchedByHook, launchedByServer, SERVER } from "./launch.ts";

export const HOOK_SECONDS = 10;
/** Capture stops by itself after five. */
export const CAPTURE_SECONDS = 7;

export interface Hook {
  event: string;
  matcher?: string;
  /** In the client's own unit. */
  timeout: number;
}

const below = (lookup: Lookup, path: JSONPath) => stepsInto(lookup(...path)).map((step) => [...path, step]);

const listedUnderEvents = (lookup: Lookup) => below(lookup, ["hooks"]).flatMap((event) => below(lookup, event));

function ourHooks(lookup: Lookup, paths: JSONPath[], launcher: Launcher): Found[] {
  return paths.flatMap((path) => {
    const launched = launchedByHook(lookup(...path, "command"), launcher);
    return launched ? [{ path, launched }] : [];
  });
}

const entryFor = (event: string, value: object) => ({ label: `the ${event} hook`, container: ["hooks", event], value });

/** Kedge's hooks in a file where each event has a list of groups, and each group a list of hooks. */
export function hooksInGroups(lookup: Lookup, launcher: Launcher): Found[] {
  const hooks = listedUnderEvents(lookup).flatMap((group) => below(lookup, [...group, "hooks"]));
  return ourHooks(lookup, hooks, launcher);
}

export function groupedHooks(client: string, hooks: Hook[], launcher: Launcher, more = {}): JsonLayout {
  return {
    entries: hooks.map(({ event, timeout, ...filter }) => {
      const command = hookCommand(launcher, client, event === "SessionStart");
      return entryFor(event, { ...filter, hooks: [{ type: "command", ...more, command, timeout }] });
    }),
    // A group is Kedge's only while it holds nobody else's hook.
    find: (lookup) =>
      listedUnderEvents(lookup).flatMap((group) => {
        const members = below(lookup, [...group, "hooks"]);
        const ours = ourHooks(lookup, members, launcher);
        const [first] = ours;
        return first && ours.length === members.length ? [{ path: group, launched: first.launched }] : ours;
      }),
  };
}

export function flatHooks(client: string, hooks: Hook[], launcher: Launcher): JsonLayout {
  const command = hookCommand(launcher, client);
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
      const launched = launchedByServer([lookup(...path, "command"), lookup(...path, "args")].flat(), launcher);
      return launched ? [{ path, launched }] : [];
    },
  };
}
